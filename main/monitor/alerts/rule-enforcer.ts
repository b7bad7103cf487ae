// Stops a run when one of the user's stop rules says so.
import { nameOfRule, type Rule } from '@shared/findings'
import type { Catalog } from '../../catalog/catalog'
import { ruleThatStops } from '../../insight/findings/stopping'
import type { BackgroundTasks } from '../ingest/background-tasks'
import { viewOf } from '../runs/stored-run'

const SHORTEST_REST_MS = 1000
/** Checking a run takes at most this share of a core. */
const CORE_SHARE = 0.01
/** Such a gap between two ticks means that the machine slept, and its own runs with it. */
const SLEEP_MS = 30_000

interface RunControls {
  covers(run: string): boolean
  catchUp(run: string): Promise<void>
  stop(run: string, reason: string): Promise<void>
}

export class RuleEnforcer {
  private tickedAt = Date.now()
  private wokeAt = -Infinity

  constructor(
    private readonly catalog: Catalog,
    private readonly tasks: BackgroundTasks,
    private readonly controls: RunControls,
  ) {}

  tick(now: number): void {
    if (Math.abs(now - this.tickedAt) > SLEEP_MS) this.wokeAt = now
    this.tickedAt = now
    const rules = this.catalog.rules.all().filter(({ stops }) => stops)
    if (rules.length === 0) return
    for (const { run, state, isStale } of this.catalog.alerts.watches()) {
      const isRuled = rules.some((rule) => rule.run === null || rule.run === run)
      if (state !== 'running' || isStale || !isRuled || !this.controls.covers(run)) continue
      this.tasks.startUnlessBusy(
        `stop rules ${run}`,
        () => this.enforce(run),
        (tookMs) => Math.min(SLEEP_MS, Math.max(SHORTEST_REST_MS, tookMs / CORE_SHARE)),
      )
    }
  }

  /** A stop cannot be undone, so the run is read once more first. */
  private async enforce(run: string): Promise<void> {
    if (!this.brokenRule(run)) return
    await this.controls.catchUp(run)
    const rule = this.brokenRule(run)
    if (rule) await this.controls.stop(run, nameOfRule(rule))
  }

  private brokenRule(run: string): Rule | undefined {
    const { catalog } = this
    return catalog.database.read(() => {
      const record = catalog.runs.get(run)
      const now = Date.now()
      // The tick after a sleep may not have come yet.
      const wokeAt = Math.abs(now - this.tickedAt) > SLEEP_MS ? now : this.wokeAt
      return record && ruleThatStops(viewOf(catalog, record), now, wokeAt)
    })
  }
}
