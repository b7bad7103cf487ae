const REST_MS = 10
/** Pieces that follow each other this closely, this often, are chatter. */
const CHATTER = { gapMs: 5, pieces: 16 }
/** The smallest terminals hold this much. With more in one rest, the command might have to wait. */
const FLOOD_BYTES = 1024
const AFTER_FLOOD_MS = 2000

/**
 * Waking the wrapper for each line costs a chatty trainer more than its printing does. So while one
 * output chatters, the wrapper rests between reads, and the lines gather in the pipe.
 */
export class Pacer {
  private output: object | null = null
  private streak = 0
  private readyAt = -Infinity
  private floodedAt = -Infinity

  /** How long to rest after a piece. Outputs that take turns get none, which keeps their order. */
  restAfter(output: object, byteCount: number, now: number): number {
    if (byteCount >= FLOOD_BYTES) this.floodedAt = now
    const isChatter = output === this.output && now - this.readyAt < CHATTER.gapMs
    this.streak = isChatter ? this.streak + 1 : 0
    this.output = output
    const mayRest = this.streak >= CHATTER.pieces && now - this.floodedAt >= AFTER_FLOOD_MS
    const restMs = mayRest ? REST_MS : 0
    this.readyAt = now + restMs
    return restMs
  }
}
