import { messageOf } from '@shared/errors'
import { explainCatalogError, isCatalogError } from '../../catalog/database'
import { HostUnreachable } from '../../hosts/host'

/** A failure that returns after this long, as when a disk fills again, is reported again. */
const REPORT_AGAIN_MS = 600_000

type Task = () => unknown

/** Work that nobody awaits. A failure stops nothing else, and is reported once. */
export class BackgroundTasks {
  private readonly closing = new AbortController()
  private readonly timers = new Set<NodeJS.Timeout>()
  private readonly busy = new Set<string>()
  private readonly reportedAt = new Map<string, number>()
  readonly signal = this.closing.signal

  constructor(
    private readonly catalogPath: string,
    private readonly warn: (text: string) => void,
  ) {}

  async run(task: Task): Promise<void> {
    try {
      await task()
    } catch (error) {
      if (!this.signal.aborted && !(error instanceof HostUnreachable)) this.report(error)
    }
  }

  after(delayMs: number, task: Task): void {
    if (this.signal.aborted) return
    const timer = setTimeout(() => {
      this.timers.delete(timer)
      void this.run(task)
    }, delayMs)
    this.timers.add(timer)
  }

  /** The pause counts from the end of one time to the start of the next. */
  every(pauseMs: number, task: Task, firstDelayMs = 0): void {
    this.after(firstDelayMs, async () => {
      await this.run(task)
      this.every(pauseMs, task, pauseMs)
    })
  }

  /**
   * Does nothing while a task of this key runs or rests. Whatever may wait for a host starts this
   * way, so that a host that hangs holds up only its own tasks.
   */
  startUnlessBusy(key: string, task: Task, restMs?: (tookMs: number) => number): void {
    if (this.busy.has(key)) return
    this.busy.add(key)
    const start = performance.now()
    const release = () => this.busy.delete(key)
    void this.run(task).then(() =>
      restMs ? this.after(restMs(performance.now() - start), release) : release(),
    )
  }

  close(): void {
    this.closing.abort()
    for (const timer of this.timers) clearTimeout(timer)
  }

  private report(error: unknown): void {
    const text = isCatalogError(error)
      ? `${explainCatalogError(error, this.catalogPath)} Training is not affected.`
      : messageOf(error)
    const lastAt = this.reportedAt.get(text) ?? -Infinity
    this.reportedAt.set(text, performance.now())
    if (performance.now() - lastAt > REPORT_AGAIN_MS) this.warn(text)
  }
}
