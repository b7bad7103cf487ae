// Decides which of the runs that a search has turned up are the job's own output. Where two fit the
// same evidence, neither is taken.
import type { FileEvidence } from '@shared/run-files'
import { traitsOf } from '../../model/format-traits'
import { groupBy } from '../../model/group-by'
import { agreementOf, type SampledCurve } from '../files/agreement'
import type { FolderReader } from '../files/folder-reader'
import { portraitOf, type Portrait } from '../files/group-jobs'
import type { FoundRun } from '../source'
import type { FileJudge } from './file-judge'

export interface Clues {
  /** Real paths that the job names, apart from its working folder and those above it. */
  named: string[]
  /** The words of its command, one of which may be its folder's name. */
  words: string[]
  /** Absolute paths that its script spells out. Every job of that script does, so only a whole path counts. */
  inScript(): Promise<string[]>
  loggerVersion: string | undefined
  /** Of its console logs. */
  curves(): Promise<SampledCurve[]>
}

const sole = <Item>(items: Item[]): Item[] => (items.length === 1 ? items : [])

/** One script's runs follow each other, while those of jobs that share a store overlap. */
function areInTurn(runs: FoundRun[]): boolean {
  const times = runs.map(({ hints }) => hints!.store!).sort((a, b) => a.startedAt! - b.startedAt!)
  return times.slice(1).every(({ startedAt }, at) => startedAt! >= (times[at]!.endedAt ?? Infinity))
}

export class Attribution {
  private readonly own = new Map<FoundRun, FileEvidence>()
  private readonly runs: FoundRun[]

  constructor(
    private readonly reader: FolderReader,
    private readonly judge: FileJudge,
    private readonly clues: Clues,
    found: FoundRun[],
  ) {
    this.runs = found.filter((run) => judge.isInTime(run)).flatMap((run) => this.apartIfShared(run))
  }

  /** The job's own, with the evidence for each of their files, and the others. */
  async decide(): Promise<{ own: FoundRun[]; others: FoundRun[] }> {
    const { judge, own } = this
    for (const run of this.runs)
      if (!run.locator.key && run.streams.some(({ path }) => judge.evidenceOf(path)))
        own.set(run, 'beside')
    for (const path of this.clues.named) this.take(this.runsAt(path), 'named')
    const isNamed = ({ locator }: FoundRun) =>
      locator.kind === 'folder' &&
      this.clues.words.includes(this.reader.host.paths.basename(locator.path))
    this.take(sole(this.runs.filter(isNamed)), 'named')
    const inScript = this.others().length > 0 ? await this.clues.inScript() : []
    this.take(
      this.others().filter(({ locator }) => !locator.key && inScript.includes(locator.path)),
      'named',
    )
    await this.takeByValues()
    this.takeByLogger()
    this.takeFromStores(inScript)

    const withEvidence = ([run, evidence]: [FoundRun, FileEvidence]): FoundRun => ({
      ...run,
      streams: run.streams.map((one) => ({
        ...one,
        evidence: judge.evidenceOf(one.path) ?? evidence,
      })),
    })
    return { own: [...own].map(withEvidence), others: this.others() }
  }

  private others(): FoundRun[] {
    return this.runs.filter((run) => !this.own.has(run))
  }

  private take(runs: FoundRun[], evidence: FileEvidence): void {
    for (const run of runs) if (!this.own.has(run)) this.own.set(run, evidence)
  }

  /** In a folder that other jobs write to, each file needs evidence of its own. */
  private apartIfShared(run: FoundRun): FoundRun[] {
    const { dirname } = this.reader.host.paths
    const isShared = ({ path }: { path: string }) => this.judge.shared.has(dirname(path))
    if (run.locator.key || !run.streams.some(isShared)) return [run]
    return run.streams.map((stream) => ({
      ...run,
      locator: { ...run.locator, kind: 'file', path: stream.path },
      streams: [stream],
      hints: undefined,
    }))
  }

  /** The run whose folder is or holds the path; failing that, the only one under the path. */
  private runsAt(path: string): FoundRun[] {
    const { judge, runs } = this
    const around = runs.filter(({ locator }) => !locator.key && judge.isUnder(path, locator.path))
    if (around.length > 0)
      return around.sort((a, b) => b.locator.path.length - a.locator.path.length).slice(0, 1)
    return sole(runs.filter(({ locator }) => judge.isUnder(locator.path, path)))
  }

  /** A log with the same values may as well be the console of a twin job. */
  private async takeByValues(): Promise<void> {
    const isLog = ({ locator, streams }: FoundRun) =>
      locator.kind === 'file' && traitsOf(streams[0]!).isLog
    const candidates = this.others().filter((run) => !isLog(run))
    if (candidates.length === 0) return
    const portraitsOf = (runs: FoundRun[]) =>
      Promise.all(runs.map((run) => portraitOf(this.reader, run)))
    const [owned, others] = await Promise.all([
      portraitsOf([...this.own.keys()]),
      portraitsOf(candidates),
    ])
    const curves = [...(await this.clues.curves()), ...owned.flatMap((one) => one.curves)]
    const fitting = others.filter((one) => agreementOf(curves, one.curves) > 0)
    const areRivals = (a: Portrait, b: Portrait) =>
      a !== b &&
      [...a.formats].some((format) => b.formats.has(format)) &&
      agreementOf(a.curves, b.curves) > 0
    const hasRival = (one: Portrait) =>
      [...fitting, ...owned].some((other) => areRivals(one, other))
    this.take(
      fitting.filter((one) => !hasRival(one)).map(({ run }) => run),
      'values',
    )
  }

  /** A store's runs of the job's time are the job's, if the job is seen to use that store. */
  private takeFromStores(inScript: string[]): void {
    const { basename } = this.reader.host.paths
    const ofStores = this.runs.filter(({ hints }) => hints?.store)
    for (const [tool, runs] of groupBy(ofStores, ({ hints }) => hints!.store!.tool)) {
      const isUsed = ({ locator }: FoundRun) =>
        this.judge.evidenceOf(locator.path) !== null ||
        inScript.some((path) => basename(path) === tool)
      const isDecided = runs.some((run) => this.own.has(run))
      if (!isDecided && areInTurn(runs)) this.take(runs.filter(isUsed), 'named')
    }
  }

  /** Lightning prints its logger's version, and its loggers' folders are twins. */
  private takeByLogger(): void {
    const { loggerVersion } = this.clues
    const ownHints = () => [...this.own.keys()].flatMap(({ hints }) => hints ?? [])
    if (loggerVersion !== undefined && !ownHints().some((hints) => hints.loggerVersion)) {
      const fitting = this.runs.filter(({ hints }) => hints?.loggerVersion === loggerVersion)
      const areTwins = fitting.every(
        ({ hints }) => hints!.twin && hints!.twin === fitting[0]!.hints!.twin,
      )
      const formats = fitting.map(({ streams }) => streams[0]!.format)
      this.take(
        areTwins && new Set(formats).size === formats.length ? fitting : sole(fitting),
        'named',
      )
    }
    for (const { twin } of ownHints().filter((hints) => hints.twin))
      this.take(sole(this.others().filter(({ hints }) => hints?.twin === twin)), 'beside')
  }
}
