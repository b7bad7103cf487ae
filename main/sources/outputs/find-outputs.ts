// Finds the files that a job writes, with nothing but a host's `list`, `stat` and `read`.
// docs/run-files.md gives the rules in words.
import { unlessUnreachable, type Host } from '../../hosts/host'
import { holdsCheckpoints } from '../../model/checkpoint-names'
import { traitsOf } from '../../model/format-traits'
import { groupBy } from '../../model/group-by'
import { splitOf, splitOfWord, wordsOf } from '../../model/roles'
import type { Stream, StreamSpec } from '../../model/stream'
import { withAttemptsJoined } from '../files/attempt-folders'
import type { FolderReader, SniffCache } from '../files/folder-reader'
import { portraitOf, withPartsJoined } from '../files/group-jobs'
import { holdsPictures } from '../files/picture-files'
import { withRanksJoined } from '../files/rank-runs'
import type { FoundRun } from '../source'
import { sweepJobsOf } from '../sweep/launched-sweep'
import { Attribution } from './attribution'
import { FileJudge } from './file-judge'
import { namedPaths, pathsInScript, readActivity, type JobEvidence } from './job-evidence'
import { OutputSearch } from './output-search'

const MAX_CANDIDATES = 10
const MAX_SURE_FOLDERS = 200

export interface Outputs {
  streams: StreamSpec[]
  /** Files that were looked at and are not the run's, though they may have seemed so before. */
  disowned: string[]
  /** If the command ran several jobs, each is a run of its own. */
  jobs: FoundRun[]
  /** The jobs share out all of the command's output, so they are listed in its place. */
  isSweep: boolean
  candidates: string[]
  /** The folders that it writes to, and that may hold its checkpoints. */
  ownFolders: string[]
  namedFolders: string[]
  /** Such as `checkpoints/` in its working folder. Empty if another job's files were seen. */
  sharedFolders: string[]
}

/** The real paths of those that exist. Of a checkpoint that has been deleted, its folder will do. */
async function existing(host: Host, cwd: string, words: string[]) {
  const { resolve, dirname } = host.paths
  const found = await Promise.all(
    words.map(async (word) => {
      const path = word.startsWith('~/') ? word : resolve(cwd, word)
      const info = word.startsWith('~/') || (await host.stat(path).catch(unlessUnreachable(null)))
      const real = info && (await host.resolve(path).catch(unlessUnreachable(null)))
      const isFolder = real && (await host.stat(real))?.isFolder
      return real ? { path: real, folder: isFolder ? real : dirname(real) } : []
    }),
  )
  return found.flat()
}

/** `runs/exp_train` and `runs/exp_val` are one job's. */
const withoutSplitWords = (path: string) =>
  wordsOf(path)
    .filter((word) => !splitOfWord(word))
    .join()

/** Two folders of the same format that both train from the same step are two jobs, not two attempts. */
async function separateJobs(reader: FolderReader, own: FoundRun[]): Promise<FoundRun[]> {
  if (own.filter(({ locator }) => locator.kind === 'folder').length < 2) return []
  const folders = (await withPartsJoined(reader, withRanksJoined(reader.host, own))).filter(
    ({ locator }) => locator.kind === 'folder',
  )
  const portraits = await Promise.all(folders.map((run) => portraitOf(reader, run)))
  const starts = portraits
    .filter(({ trains }) => trains)
    .flatMap(({ run, formats, firstStep }) =>
      [...formats].map((format) => ({ run, start: `${format} ${firstStep}` })),
    )
  const areSeveral = [...groupBy(starts, ({ start }) => start).values()].some(
    (alike) => new Set(alike.map(({ run }) => withoutSplitWords(run.locator.path))).size > 1,
  )
  const isSplitOff =
    areSeveral && !own.some(({ streams }) => streams.some((one) => one.evidence === 'user'))
  return isSplitOff ? folders : []
}

/** Where a script begins several runs in a store, each stays one, as it is there. */
function separateStoreRuns(own: FoundRun[]): FoundRun[] {
  const ofStores = own.filter(({ hints }) => hints?.store)
  return [...groupBy(ofStores, ({ hints }) => hints!.store!.tool).values()]
    .filter((runs) => runs.length > 1)
    .flat()
}

/** A writer that has a folder for each split logs the same tags to both. */
function withSplitOfFolder(host: Host, run: FoundRun, all: FoundRun[]): StreamSpec[] {
  const isSibling = (other: FoundRun) =>
    other !== run && withoutSplitWords(other.locator.path) === withoutSplitWords(run.locator.path)
  const split = all.some(isSibling) ? splitOf(host.paths.basename(run.locator.path)) : null
  return run.streams.map((stream) =>
    split && !stream.split && traitsOf(stream).spansFiles
      ? { ...stream, split, lane: `${stream.format} ${split}` }
      : stream,
  )
}

async function withAges(host: Host, streams: StreamSpec[], startedAt: number) {
  const unique = [...new Map(streams.map((stream) => [stream.path, stream])).values()]
  return Promise.all(
    unique.map(async (stream) => {
      const createdAt = (await host.stat(stream.path))?.createdAt ?? Infinity
      // Over SSH the time has whole seconds.
      return createdAt + 1000 < startedAt && stream.section === undefined
        ? { ...stream, predatesRun: true }
        : stream
    }),
  )
}

/** `logs` are the job's console logs, as far as they have been read. */
export async function findOutputs(
  host: Host,
  cache: SniffCache,
  stated: JobEvidence,
  logs: Stream[],
): Promise<Outputs> {
  const { dirname } = host.paths
  const cwd = await host.resolve(stated.cwd).catch(unlessUnreachable(stated.cwd))
  const words = namedPaths(stated.command, logs)
  const [activity, watched, mentioned] = await Promise.all([
    readActivity(host, stated.activityFile),
    existing(host, cwd, stated.watched),
    existing(host, cwd, words),
  ])
  const job = { ...stated, cwd, watched: watched.map(({ path }) => path) }
  const isAboveCwd = (path: string) =>
    `${cwd}${host.paths.sep}`.startsWith(path.replace(/[\\/]?$/, host.paths.sep))
  const named = mentioned.filter(({ path }) => !isAboveCwd(path))
  const paths = named.map(({ path }) => path)
  const namedFolders = [...new Set(named.map(({ folder }) => folder))].filter(
    (one) => !isAboveCwd(one),
  )

  const judge = new FileJudge(
    host,
    job,
    activity,
    paths,
    logs.map(({ path }) => path),
  )
  const sure = [
    cwd,
    ...watched.map(({ folder }) => folder),
    ...activity.cwds,
    ...[...activity.open].map(dirname),
  ]
  const search = new OutputSearch(host, cache, {
    sure: [...new Set(sure)].filter((path) => dirname(path) !== path).slice(0, MAX_SURE_FOLDERS),
    // A checkpoint lies a level or two inside its job's folder.
    named: [...namedFolders, ...namedFolders.map(dirname).filter((one) => !isAboveCwd(one))],
    since: job.startedAt,
    isWanted: (path) => judge.isWanted(path),
  })
  const { reader } = search.layouts
  const found = withAttemptsJoined(await search.runs()).map((run) => ({
    ...run,
    streams: run.streams.filter(({ isCopyOfConsole }) => !isCopyOfConsole),
  }))
  for (const { path } of watched.filter(({ path, folder }) => path !== folder)) {
    const isFound = found.some(({ streams }) => streams.some((one) => one.path === path))
    const stream = !isFound && (await reader.streamNamed(host.paths.basename(path), path, null))
    if (stream)
      found.push({
        locator: { kind: 'file', host: host.name, path },
        name: path,
        streams: [stream],
      })
  }
  const clues = {
    named: paths,
    words,
    inScript: () => pathsInScript(host, job),
    loggerVersion: logs.map(({ digest }) => digest.loggerVersion).find(Boolean),
    curves: async () =>
      (await Promise.all(logs.map((log) => reader.sample(log)))).flatMap(
        (one) => one?.curves ?? [],
      ),
  }
  const { own, others } = await new Attribution(reader, judge, clues, found).decide()

  const ofStores = separateStoreRuns(own)
  const sweep = await sweepJobsOf(reader, job, own, others)
  const jobs = sweep ?? [
    ...ofStores,
    ...(await separateJobs(
      reader,
      own.filter((run) => !ofStores.includes(run)),
    )),
  ]
  const ofJobs = new Set(jobs.flatMap(({ streams }) => streams.map(({ path }) => path)))
  const kept = sweep
    ? []
    : own.filter(({ streams }) => !streams.some(({ path }) => ofJobs.has(path)))
  const streams = await withAges(
    host,
    kept.flatMap((run) => withSplitOfFolder(host, run, kept)),
    job.startedAt,
  )
  const mayList = await Promise.all(paths.map((path) => search.mayList(path)))
  const isUnclaimed = (path: string) => !streams.some((one) => one.path === path)
  const strays = others.flatMap((run) => run.streams).filter((one) => !traitsOf(one).holdsNoCurves)
  const { subfolders } = await reader.list(cwd)
  return {
    streams,
    disowned: [...ofJobs, ...strays.map(({ path }) => path)].filter(isUnclaimed),
    jobs,
    isSweep: sweep !== null,
    candidates: [...new Set(strays.map(({ path }) => path))]
      .filter((path) => !ofJobs.has(path) && isUnclaimed(path))
      .slice(0, MAX_CANDIDATES),
    ownFolders: kept.flatMap(({ locator }) => (locator.kind === 'folder' ? locator.path : [])),
    namedFolders: jobs.length > 0 ? [] : paths.filter((_, at) => mayList[at]),
    sharedFolders:
      jobs.length + strays.length > 0
        ? []
        : subfolders
            .filter((name) => holdsCheckpoints(name) || holdsPictures(name))
            .map((name) => host.paths.join(cwd, name)),
  }
}
