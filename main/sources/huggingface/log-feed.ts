import { setTimeout as pause } from 'node:timers/promises'
import { backoffMs } from '../../model/backoff'
import { readEvents } from './event-stream'
import { HubRefusal, isRefusal, type HubClient } from './hub-client'
import { Replay } from './replay'
import { Spool } from './spool'

/**
 * The replay of old lines has no end marker, so this much silence counts as its end. The longer
 * limit applies until the replay has caught up with the spool, and to a job that has ended.
 */
const QUIET_MS = 1500
const LONG_QUIET_MS = 5000
/** A stream that is never quiet, and whose times tell nothing, is not waited for beyond this. */
const LONGEST_HISTORY_MS = 20_000
const BACKOFF = { firstMs: 500, longestMs: 30_000 }
/** After this many failures in a row, `settled` resolves, and retries go on in the background. */
const QUICK_TRIES = 3

/** Copies a job's log to its spool, connecting again after each break, until it is closed. */
export class LogFeed {
  /** Why the last connection failed. Null while one is open, and after a clean close. */
  trouble: unknown = null
  isOpen = false
  /** All lines printed before the feed began are in the spool. */
  hasHistory = false
  /** The server has closed the stream, which may or may not mean that the job has ended. */
  suggestsEnd = false
  /** Resolves once the old lines are in the spool, or cannot be fetched for now. */
  readonly settled: Promise<void>
  private settle = () => {}
  private readonly closing = new AbortController()

  /** The feed of a job that `hasEnded` closes by itself once it has the history. */
  constructor(
    private readonly client: HubClient,
    private readonly jobId: string,
    private readonly folder: string,
    readonly hasEnded: boolean,
  ) {
    this.settled = new Promise((resolve) => (this.settle = resolve))
    if (!hasEnded) setTimeout(this.settle, LONGEST_HISTORY_MS).unref()
    void this.keepConnecting()
  }

  close(): void {
    this.closing.abort()
    this.settle()
  }

  private async keepConnecting(): Promise<void> {
    const { signal } = this.closing
    for (let retries = 0; !signal.aborted; retries++) {
      const startedAt = performance.now()
      let hasNews = false
      try {
        await this.connect(() => (hasNews = true))
        this.suggestsEnd ||= hasNews || retries === 0
        this.noteHistory()
      } catch (error) {
        if (signal.aborted) return
        this.trouble = error
        if (this.hasEnded && isRefusal(error, 404, 410)) this.noteHistory()
        const isLasting = error instanceof HubRefusal && error.status < 500
        const wasSlow = performance.now() - startedAt > LONG_QUIET_MS
        if (isLasting || (!hasNews && (wasSlow || retries + 1 >= QUICK_TRIES))) this.settle()
      }
      // Every connection costs a request and a whole replay, so the backoff keeps growing for a
      // stream that keeps closing.
      const hasLasted = performance.now() - startedAt > BACKOFF.longestMs
      if (hasLasted || (hasNews && !this.hasHistory)) retries = 0
      else if (hasNews) retries = Math.min(retries, QUICK_TRIES)
      await pause(backoffMs(BACKOFF, retries), null, { signal }).catch(() => {})
    }
  }

  private async connect(onNews: () => void): Promise<void> {
    const replay = new Replay(await Spool.resume(this.folder))
    let openedAt = Infinity
    let quiet: NodeJS.Timeout | undefined
    const awaitQuiet = () => {
      clearTimeout(quiet)
      const quietMs = replay.isCaughtUp && !this.hasEnded ? QUIET_MS : LONG_QUIET_MS
      // After a long stall of this process, what has arrived meanwhile is read first.
      const timer = setTimeout(
        () => setImmediate(() => quiet === timer && this.noteHistory()),
        quietMs,
      )
      quiet = timer
    }
    try {
      await readEvents(this.client, `/api/jobs/${this.jobId}/logs`, this.closing.signal, {
        onOpen: (serverTime) => {
          openedAt = serverTime + 1000
          this.isOpen = true
          this.trouble = null
          awaitQuiet()
        },
        onEvents: (events, isInsideLine) => {
          if (replay.take(events) > 0) onNews()
          if (this.hasHistory) return
          // A line that was printed since the stream opened comes after all history.
          const isLiveLine = !this.hasEnded && (replay.latestTime ?? 0) >= openedAt
          if (isLiveLine && replay.isCaughtUp) this.noteHistory()
          else if (isInsideLine && this.hasEnded) clearTimeout(quiet)
          else awaitQuiet()
        },
      })
    } finally {
      clearTimeout(quiet)
      quiet = undefined
      this.isOpen = false
    }
  }

  private noteHistory(): void {
    this.hasHistory = true
    if (this.hasEnded) this.close()
    else this.settle()
  }
}
