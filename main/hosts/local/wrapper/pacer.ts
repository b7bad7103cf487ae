const REST_MS = 10
/** A burst is this many reads in a row, each within `gapMs` of the one before. */
const BURST = { gapMs: 5, pieces: 16 }
/** The smallest pty buffer. If this much arrives at once, pausing could block the command's writes. */
const FLOOD_BYTES = 1024
const AFTER_FLOOD_MS = 2000

/**
 * Waking the wrapper for each line costs a trainer that prints often more than the printing does.
 * So during a burst on one output, the wrapper pauses between reads and lines collect in the pipe.
 */
export class Pacer {
  private output: object | null = null
  private streak = 0
  private readyAt = -Infinity
  private floodedAt = -Infinity

  /**
   * How long to pause after a read. Never while stdout and stderr alternate, which keeps their
   * order.
   */
  restAfter(output: object, byteCount: number, now: number): number {
    if (byteCount >= FLOOD_BYTES) this.floodedAt = now
    const isBurst = output === this.output && now - this.readyAt < BURST.gapMs
    this.streak = isBurst ? this.streak + 1 : 0
    this.output = output
    const mayRest = this.streak >= BURST.pieces && now - this.floodedAt >= AFTER_FLOOD_MS
    const restMs = mayRest ? REST_MS : 0
    this.readyAt = now + restMs
    return restMs
  }
}
