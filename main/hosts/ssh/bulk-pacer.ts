import { setTimeout as pause } from 'node:timers/promises'
import type { Reply, Shell } from './shell'

/** Reads larger than this go through the second shell. */
export const BULK_BYTES = 32 * 1024
const FIRST_SLICE_BYTES = 128 * 1024
const SLICE_MS = 500
/** A small read may fit into the link's buffers, and make it look faster than it is. */
const GROWTH = 4
/** Lets a follower that was just answered send its next request. */
const POLL_GAP_MS = 5

/**
 * Both shells share one link, on which a poll waits behind whatever is on its way. So large reads
 * go one at a time, and are sized by the speed of the last.
 */
export class BulkPacer {
  sliceBytes = FIRST_SLICE_BYTES
  roundTripMs = 0
  private queue: Promise<unknown> = Promise.resolve()
  private lastTookMs = 0

  constructor(private readonly polling: Shell) {}

  read(shell: Shell, command: string): Promise<Reply> {
    const reply = this.queue.then(async () => {
      await this.yieldToPolls()
      const start = performance.now()
      const answer = await shell.run(command)
      this.learn(answer.output.length, performance.now() - start)
      return answer
    })
    this.queue = reply.catch(() => {})
    return reply
  }

  /**
   * Updating a live run takes several round trips. Waits for them, at most as long as the last bulk
   * read took.
   */
  private async yieldToPolls(): Promise<void> {
    const until = performance.now() + Math.min(this.lastTookMs, SLICE_MS)
    do await pause(POLL_GAP_MS)
    while (!this.polling.isIdle && performance.now() < until)
  }

  private learn(bytes: number, tookMs: number): void {
    this.lastTookMs = Math.max(1, tookMs - this.roundTripMs)
    if (bytes <= BULK_BYTES) return
    const fitting = Math.round((bytes / this.lastTookMs) * SLICE_MS)
    const proven = Math.max(this.sliceBytes, bytes * GROWTH)
    this.sliceBytes = Math.max(BULK_BYTES, Math.min(fitting, proven))
  }
}
