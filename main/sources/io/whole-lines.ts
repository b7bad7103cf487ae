const LINE_ENDS = [0x0a, 0x0d]

/**
 * Where to cut text that goes on. A line cut in two would show as a reading of its own, such as
 * "loss 0" for "loss 0.25". Text without any line end is taken whole, so that reading gets on.
 */
export function endOfWholeLines(text: Buffer): number {
  return Math.max(...LINE_ENDS.map((end) => text.lastIndexOf(end))) + 1 || text.length
}
