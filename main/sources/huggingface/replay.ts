import type { HubEvent } from './event-stream'
import type { LogLine, Spool } from './spool'

const MARKER = '===== Job started'

/** One connection's events, which start over at the log's first line. Passes on those that are new. */
export class Replay {
  /** The time of the latest line, whether it was new or not. */
  latestTime: number | null = null
  private hasBegun = false
  private toSkip: number
  /** Set if the Hub has dropped the log's start, so that only times can tell what is new. */
  private skipsBefore: number | null = null

  constructor(private readonly spool: Spool) {
    this.toSkip = spool.count
  }

  /** Whether the replay has reached the end of the spool. */
  get isCaughtUp(): boolean {
    return this.hasBegun && this.toSkip === 0
  }

  /** Returns how many lines were new. */
  take(events: HubEvent[]): number {
    const lines = events.flatMap((event) => this.lineOf(event) ?? []).filter(this.isNew, this)
    this.spool.append(lines)
    return lines.length
  }

  /** The platform's markers, and blank lines before the log, come and go. So they are not counted. */
  private lineOf({ data, timestamp }: HubEvent): LogLine | null {
    if (typeof data !== 'string' || data.startsWith(MARKER)) return null
    if (!this.hasBegun && data.trim() === '') return null
    const line = {
      text: data.endsWith('\n') ? data : `${data}\n`,
      time: (typeof timestamp === 'string' && Date.parse(timestamp)) || null,
    }
    if (!this.hasBegun) this.begin(line)
    this.latestTime = line.time
    return line
  }

  private begin({ text, time }: LogLine): void {
    const { spool } = this
    this.hasBegun = true
    const isLater = time !== null && spool.firstTime !== null && time > spool.firstTime
    if (!isLater || spool.lastTime === null || spool.startsWith(text)) return
    this.skipsBefore = spool.lastTime
    this.toSkip = spool.countAtLastTime
  }

  private isNew({ time }: LogLine): boolean {
    if (this.toSkip > 0 && this.skipsBefore !== null) {
      if (time === null || time < this.skipsBefore) return false
      if (time > this.skipsBefore) this.toSkip = 0
    }
    if (this.toSkip === 0) return true
    this.toSkip--
    return false
  }
}
