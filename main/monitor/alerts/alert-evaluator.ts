// Checks the watched runs for new findings and endings, and batches them into alerts. Each is
// claimed in the catalog first, so that only one process reports it.
import type { Alert, News } from '@shared/alerts'
import { isLive, type Finding } from '@shared/model'
import type { Watch } from '../../catalog/alerts'
import type { Catalog } from '../../catalog/catalog'
import type { HostMessage } from '../../hosts/alerts/alert-folder'
import type { RunView } from '../../insight/run-view'
import type { RunRecord } from '../../model/run'
import { viewOf } from '../runs/stored-run'
import { endKey, watchedKey } from './end-claims'
import { HostQuestions } from './host-questions'
import { NOTHING_TOLD, type HostReport } from './host-reports'
import { composeAlert, newsOf, newsOfEnd, newsOfFinding } from './wording'

/**
 * A run that has changed is checked at most this often, and a silent one at least every
 * `SILENT_CHECK_MS`.
 */
const SHORTEST_CHECK_MS = 3000
const SILENT_CHECK_MS = 30_000
/** Between those two limits, checks are spaced so that they take this share of a core. */
const CORE_SHARE = 0.01
/** News waits this long for more to share its alert, and at most `LONGEST_BATCH_MS` in all. */
const BATCH_MS = 2000
const LONGEST_BATCH_MS = 30_000
/** Such a gap between two ticks means that the machine slept. */
const SLEEP_MS = 30_000
/** How long a digest waits for hosts to come back. */
const DIGEST_TIMEOUT_MS = 90_000

export interface RunReader {
  findingsOf(view: RunView, now: number): Finding[]
  findLaunched(): Promise<void>
  catchUp(run: string): Promise<void>
  /** For a run whose host sends alerts too. Null while that is sending one. */
  settleWithHost(record: RunRecord, hasStalled: boolean): Promise<HostReport | null>
}

export interface EvaluatorOptions {
  /** Without it, all runs are checked. */
  covers?(run: string): boolean
  /** What began or ended at most this long ago was not missed, even if Stepwatch woke since. */
  recentMs?: number
  /** Called in the transaction that raises the alert. */
  onRaise?(alert: Alert): void
}

function toldIn(messages: HostMessage[], news: News | null): News | null {
  // Where the host was wrong about the outcome, the true one is still news.
  const same = messages.filter(({ kind }) => kind === news?.kind)
  if (!news || same.length === 0) return news
  return { ...news, toldByHost: same.map(({ webhook, at }) => ({ webhook, at })) }
}

export class AlertEvaluator {
  private readonly checks = new Map<string, { at: number; ms: number; updatedAt: number | null }>()
  /** The runs that have not been read since Stepwatch woke. */
  private readonly behind = new Map<string, 'unread' | 'reading' | 'read'>()
  /** The runs that seem to have stalled. Each is read once more before the stall is reported. */
  private readonly rereads = new Map<string, 'reading' | 'read'>()
  private readonly questions = new HostQuestions()
  private tickedAt = -Infinity
  private wokeAt = -Infinity

  constructor(
    private readonly catalog: Catalog,
    private readonly reader: RunReader,
    private readonly options: EvaluatorOptions = {},
  ) {}

  /** Call it about once a second. */
  async tick(now: number): Promise<void> {
    const hasSlept = now - this.tickedAt > SLEEP_MS
    this.tickedAt = now
    if (hasSlept) await this.wake(now)
    if (now - this.wokeAt > DIGEST_TIMEOUT_MS) this.behind.clear()

    const { covers = () => true } = this.options
    const watches = this.catalog.alerts.watches().filter(({ run }) => covers(run))
    const watched = new Set(watches.map(({ run }) => run))
    for (const known of [this.checks, this.behind, this.rereads, this.questions.byRun])
      for (const run of known.keys()) if (!watched.has(run)) known.delete(run)

    const failures: unknown[] = []
    for (const watch of watches) {
      if (!this.isCaughtUp(watch) || !this.isDue(watch, watches.length, now)) continue
      const start = performance.now()
      try {
        this.check(watch, now)
      } catch (error) {
        // One run that cannot be judged must not silence the others.
        failures.push(error)
      }
      const isOpen = this.rereads.has(watch.run) || this.questions.byRun.has(watch.run)
      if (!isOpen) this.behind.delete(watch.run)
      const ms = performance.now() - start
      this.checks.set(watch.run, { at: now, ms, updatedAt: watch.updatedAt })
    }
    if (this.behind.size === 0) this.raiseIfBatched(true, now)
    this.raiseIfBatched(false, now)
    if (failures.length > 0) throw failures[0]
  }

  private async wake(now: number): Promise<void> {
    this.wokeAt = now
    this.checks.clear()
    this.rereads.clear()
    await this.reader.findLaunched()
    for (const { run } of this.catalog.alerts.watches()) this.behind.set(run, 'unread')
  }

  /** After a sleep, stale data would look like a stall, so the run is read first. */
  private isCaughtUp({ run, isStale }: Watch): boolean {
    const progress = this.behind.get(run)
    if (progress === undefined || (progress === 'read' && !isStale)) return !isStale
    if (progress === 'reading') return false
    this.behind.set(run, 'reading')
    // Why a run cannot be read is for its follower to report.
    void this.reader
      .catchUp(run)
      .catch(() => {})
      .then(() => this.behind.has(run) && this.behind.set(run, 'read'))
    return false
  }

  private isDue({ run, state, updatedAt }: Watch, runs: number, now: number): boolean {
    const isAnswered = this.questions.isReady(run, now)
    if (isAnswered !== undefined) return isAnswered
    const last = this.checks.get(run)
    if (!last || !isLive(state) || this.rereads.get(run) === 'read') return true
    if (state === 'queued') return false
    const sinceMs = Math.abs(now - last.at)
    if (sinceMs >= SILENT_CHECK_MS) return true
    const restMs = Math.max(SHORTEST_CHECK_MS, (last.ms * runs) / CORE_SHARE)
    return updatedAt !== last.updatedAt && sinceMs >= restMs
  }

  private check({ run, oldUntilStep }: Watch, now: number): void {
    const { alerts, database, preferences, runs } = this.catalog
    const wasReread = this.rereads.get(run) === 'read'
    const seen = database.read(() => {
      const record = runs.get(run)
      return record && { record, all: this.reader.findingsOf(viewOf(this.catalog, record), now) }
    })
    if (!seen) return
    const { record } = seen
    const { summary } = record
    const hasEnded = !isLive(summary.state)
    const isOld = ({ step }: Finding) => oldUntilStep !== null && (step ?? 0) <= oldUntilStep
    const unclaimed = seen.all.filter(({ id }) => !alerts.isClaimed(run, `finding ${id}`))
    const isInDoubt = (one: Finding) => one.kind === 'stall' && !hasEnded && !isOld(one)
    const findings = unclaimed.filter((one) => wasReread || !isInDoubt(one))
    const told = this.toldByHost(record, findings.some(isInDoubt), now)
    if (!told) return
    if (wasReread) this.rereads.delete(run)
    if (findings.length < unclaimed.length) this.reread(run)
    const silences = told.silences.filter(
      ({ messages }) => !alerts.isClaimed(run, messages[0]!.event),
    )
    if (findings.length + silences.length === 0 && !hasEnded && oldUntilStep === null) return

    // A log's own times may be of another time zone, so its file's time counts too.
    const endedAt = Math.max(summary.endedAt ?? now, summary.updatedAt ?? 0)
    const isRecent =
      now - (hasEnded ? endedAt : (summary.startedAt ?? 0)) < (this.options.recentMs ?? -Infinity)
    const wasMissed = !isRecent && (this.behind.has(run) || endedAt < this.wokeAt)
    const isTold = ({ kind, step }: Finding) =>
      kind === 'stall' && told.silences.some((silence) => silence.step === step)
    const { mutedAlerts } = preferences.settings()
    const wasWatched = wasMissed && hasEnded && alerts.isClaimed(run, watchedKey(record))
    const claim = (key: string, news: News | null) => {
      const isReported = news && !wasWatched && !mutedAlerts.includes(news.kind)
      alerts.claim(run, key, isReported ? news : null, wasMissed, now)
    }
    database.write(() => {
      // Another process may have changed the run meanwhile; the next check sees that.
      if (runs.get(run)?.summary.state !== summary.state) return
      for (const { step, messages } of silences)
        claim(
          messages[0]!.event,
          toldIn(messages, newsOf(summary, 'finding', step, messages[0]!.text)),
        )
      for (const one of findings)
        claim(`finding ${one.id}`, isOld(one) || isTold(one) ? null : newsOfFinding(summary, one))
      if (hasEnded) claim(endKey(record), toldIn(told.end, newsOfEnd(record)))
      alerts.noteLook(run, !hasEnded)
    })
  }

  /** Null until the run's host has answered. One whose run is writing has nothing new to report. */
  private toldByHost(record: RunRecord, hasStalled: boolean, now: number): HostReport | null {
    const { id, state, updatedAt } = record.summary
    const isQuiet = state === 'running' && now - (updatedAt ?? now) >= SILENT_CHECK_MS
    const mayHaveTold = hasStalled || isQuiet || !isLive(state) || this.behind.has(id)
    if (!record.observation.alertFolder || !mayHaveTold) {
      this.questions.byRun.delete(id)
      return NOTHING_TOLD
    }
    return this.questions.take(id, `${state} ${hasStalled}`, now, () =>
      this.reader.settleWithHost(record, hasStalled),
    )
  }

  /** A read that hangs or fails looks like a stall, so only a finished read confirms one. */
  private reread(run: string): void {
    if (this.rereads.has(run)) return
    this.rereads.set(run, 'reading')
    this.reader.catchUp(run).then(
      () => this.rereads.has(run) && this.rereads.set(run, 'read'),
      () => this.rereads.delete(run),
    )
  }

  private raiseIfBatched(wasMissed: boolean, now: number): void {
    const waiting = this.catalog.alerts.waitingSince(wasMissed)
    if (!waiting) return
    const isBatching =
      Math.abs(now - waiting.newest) < BATCH_MS && Math.abs(now - waiting.oldest) < LONGEST_BATCH_MS
    if (isBatching) return
    const { alerts, database } = this.catalog
    database.write(() => {
      const alert = alerts.raise(wasMissed, (news) => composeAlert(news, wasMissed, now))
      if (alert) this.options.onRaise?.(alert)
    })
  }
}
