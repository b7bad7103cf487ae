// One job may write to several places: a console log here, event files and a CSV elsewhere. This
// makes one run of them, where their contents show that they belong together and nothing else fits.
import { unlessUnreachable } from '../../hosts/host'
import { traitsOf } from '../../model/format-traits'
import { groupBy } from '../../model/group-by'
import type { StreamSpec } from '../../model/stream'
import { wasCopied } from '../io/file-cursor'
import type { FoundRun } from '../source'
import { withSweepsSplit } from '../sweep/sweep-jobs'
import { agreementOf, type SampledCurve } from './agreement'
import { withAttemptsJoined } from './attempt-folders'
import type { FolderReader } from './folder-reader'
import { withRanksJoined } from './rank-runs'

const MAX_SAMPLED_FILES = 8
/** Files of one job are written at the same time, give or take a flush and two clocks. */
const OVERLAP_SLACK_MS = 300_000
/** Of two equal matches, the one that ended at the same time wins, if the other is this much further. */
const CLEARLY_NEARER = { times: 4, ms: 2000 }

/** What a run's files show of it. */
export interface Portrait {
  run: FoundRun
  formats: Set<string>
  curves: SampledCurve[]
  trains: boolean
  firstStep: number | null
  paths: string[]
  /** Null for copies, whose times say nothing about the job's. */
  begunAt: number | null
  modifiedAt: number
}

const dataOf = ({ streams }: FoundRun) =>
  streams.filter((stream) => {
    const { holdsNoCurves, isLog } = traitsOf(stream)
    return !holdsNoCurves && !stream.isCopyOfConsole && !(isLog && stream.section !== undefined)
  })

const formatsOf = (run: FoundRun) => new Set(dataOf(run).map(({ format }) => format))

const isLooseLog = (run: FoundRun) => run.locator.kind === 'file' && traitsOf(run.streams[0]!).isLog

export async function portraitOf(reader: FolderReader, run: FoundRun): Promise<Portrait> {
  const streams = dataOf(run).slice(0, MAX_SAMPLED_FILES)
  const [samples, infos] = await Promise.all([
    Promise.all(streams.map((stream) => reader.sample(stream))),
    Promise.all(streams.map(({ path }) => reader.host.stat(path).catch(unlessUnreachable(null)))),
  ])
  const [read, seen] = [samples.flatMap((one) => one ?? []), infos.flatMap((one) => one ?? [])]
  // A database's times are those of all its runs.
  const starts = seen.flatMap((info) =>
    wasCopied(info) || run.locator.key ? [] : (info.createdAt ?? []),
  )
  return {
    run,
    formats: formatsOf(run),
    curves: read.flatMap(({ curves }) => curves),
    trains: read.some(({ trains }) => trains),
    firstStep: read.find(({ firstStep }) => firstStep !== null)?.firstStep ?? null,
    paths: read.flatMap(({ paths }) => paths),
    begunAt: starts.length > 0 ? Math.min(...starts) : null,
    modifiedAt: Math.max(0, ...seen.map(({ modifiedAt }) => modifiedAt)),
  }
}

function ranApart(a: Portrait, b: Portrait): boolean {
  if (a.begunAt === null || b.begunAt === null) return false
  return Math.max(a.begunAt - b.modifiedAt, b.begunAt - a.modifiedAt) > OVERLAP_SLACK_MS
}

const sharesNoFormat = (a: Set<string>, b: Set<string>) => ![...a].some((format) => b.has(format))

/** Whether the log says that it saves under the other run's folder, and that folder is below its own. */
function namesFolderOf(log: Portrait, { run }: Portrait, reader: FolderReader): boolean {
  const { dirname, resolve, sep } = reader.host.paths
  const [from, folder] = [dirname(log.run.locator.path), run.locator.path]
  if (run.locator.kind !== 'folder' || `${from}${sep}`.startsWith(folder + sep)) return false
  return log.paths.some((path) => (resolve(from, path) + sep).startsWith(folder + sep))
}

/** The one that fits best; none if two fit alike and neither ended clearly nearer in time. */
function soleBest(own: Portrait, others: Portrait[], fit: (other: Portrait) => number) {
  const [best, next] = others
    .map((other) => ({ other, fit: fit(other), ms: Math.abs(other.modifiedAt - own.modifiedAt) }))
    .filter((one) => one.fit > 0 && !ranApart(own, one.other))
    .sort((a, b) => b.fit - a.fit || a.ms - b.ms)
  const isClear =
    !next || best!.fit > next.fit || next.ms > best!.ms * CLEARLY_NEARER.times + CLEARLY_NEARER.ms
  return isClear ? best?.other : undefined
}

function takeIn(job: Portrait, part: Portrait, streams: StreamSpec[]): void {
  const known = new Set(job.run.streams.map(({ path }) => path))
  const added = streams.filter(({ path }) => !known.has(path))
  job.run = { ...job.run, streams: [...job.run.streams, ...added] }
  job.formats = new Set([...job.formats, ...part.formats])
  job.curves = [...job.curves, ...part.curves]
}

/** Loggers' folders with the same values in different formats. The one with event files leads. */
function joinLoggers(folders: Portrait[]): Portrait[] {
  const fit = (a: Portrait) => (b: Portrait) => {
    if (a === b || !sharesNoFormat(a.formats, b.formats)) return 0
    const { twin } = a.run.hints ?? {}
    const isTwin = twin !== undefined && twin === b.run.hints?.twin
    const agreement = agreementOf(a.curves, b.curves)
    const canTell = [a, b].every(({ curves }) =>
      curves.some((one) => one.isQuality && one.values.length > 3),
    )
    return agreement + Number(isTwin && (agreement > 0 || !canTell))
  }
  const leads = ({ run }: Portrait) => Number(run.streams.some((one) => traitsOf(one).spansFiles))
  const left = new Set(folders.toSorted((a, b) => leads(b) - leads(a)))
  for (const job of left) {
    const part = soleBest(job, [...left], fit(job))
    if (!part || soleBest(part, [...left], fit(part)) !== job) continue
    takeIn(job, part, part.run.streams)
    left.delete(part)
  }
  return folders.filter((one) => left.has(one))
}

/** Logs that start at different steps are attempts. Of those that start alike, only one can be the job's. */
function attachLogs(job: Portrait, logs: Portrait[], fit: (log: Portrait) => number): Portrait[] {
  const attempts = [...groupBy(logs, ({ firstStep }) => firstStep).values()].flatMap(
    (alike) => soleBest(job, alike, fit) ?? [],
  )
  for (const log of attempts) {
    // The configs beside a log are of its folder, which need not be the job's.
    const streams = dataOf(log.run).map((stream, index) => ({
      ...stream,
      lane: index === 0 ? 'log of the console' : 'log of errors',
      order: log.firstStep ?? 0,
    }))
    takeIn(job, log, streams)
  }
  return attempts
}

/** Reading samples is the costly part, and most folders hold runs that could not be parts of each other. */
function mayBeParts(runs: FoundRun[]): boolean {
  const others = runs.filter((run) => !isLooseLog(run))
  if (others.length > 0 && others.length < runs.length) return true
  const kinds = [
    ...groupBy(others.map(formatsOf), (formats) => [...formats].sort().join()).values(),
  ]
  return kinds.some(([a]) => kinds.some(([b]) => a !== b && sharesNoFormat(a!, b!)))
}

export async function withPartsJoined(reader: FolderReader, runs: FoundRun[]): Promise<FoundRun[]> {
  const mayJoin = (run: FoundRun) => !run.launched && dataOf(run).length > 0
  const candidates = runs.filter(mayJoin)
  if (!mayBeParts(candidates)) return runs
  const portraits: Portrait[] = []
  for (const run of candidates) portraits.push(await portraitOf(reader, run))

  const logs = portraits.filter(({ run }) => isLooseLog(run))
  const jobs = joinLoggers(portraits.filter(({ run }) => !isLooseLog(run)))
  const fit = (log: Portrait, job: Portrait) => {
    const agreement = agreementOf(log.curves, job.curves)
    // Many jobs may save to one folder, so a name alone counts only where there are no values to compare.
    const canTell = log.trains && job.trains
    return agreement + Number((agreement > 0 || !canTell) && namesFolderOf(log, job, reader))
  }
  const kept = new Set([...jobs, ...logs])
  for (const [job, own] of groupBy(logs, (log) => soleBest(log, jobs, (one) => fit(log, one))))
    for (const log of job ? attachLogs(job, own, (one) => fit(one, job)) : []) kept.delete(log)

  const portraitOfRun = new Map(candidates.map((run, index) => [run, portraits[index]!]))
  return runs.flatMap((run) => {
    const portrait = portraitOfRun.get(run)
    return !portrait ? run : kept.has(portrait) ? portrait.run : []
  })
}

/** The runs that one search has found, as jobs. */
export async function groupJobs(reader: FolderReader, runs: FoundRun[]): Promise<FoundRun[]> {
  const jobs = await withPartsJoined(
    reader,
    withRanksJoined(reader.host, await withSweepsSplit(reader, withAttemptsJoined(runs))),
  )
  return jobs.filter(({ hints }) => !hints?.isBare)
}
