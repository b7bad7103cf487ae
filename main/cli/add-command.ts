// `stepwatch add` and `stepwatch inspect`.
import { once } from 'node:events'
import { setTimeout as pause } from 'node:timers/promises'
import type { Replies } from '@shared/contract'
import { formatCount, plural } from '@shared/display'
import { messageOf } from '@shared/errors'
import { isLive, type FactValues, type RunDetail, type RunSummary } from '@shared/model'
import {
  CatalogError,
  noteIfWatched,
  WITH_WARNINGS,
  withLabels,
  withMonitor,
  type Ask,
} from './client'
import { progressLine, runReport, runTable } from './describe'
import { explanationReport } from './explain'
import { addStandardInput, withStandardInput } from './standard-input'
import { print, printJson, statusLine, warn } from './terminal'
import type { InputPipe } from './wrapping/input-pipe'
import { RECORDING_TIMEOUT_MS } from './wrapping/run-command'

export interface AddFlags {
  follow?: boolean
  explain?: boolean
  regroup?: boolean
  project?: string
  timeout?: number
  fact?: FactValues
  json?: boolean
}

/** The options, and standard input if it is among the sources. */
type AddInput = AddFlags & { input: InputPipe | null }

const POLL_MS = 250
const REVIEWED_AT_ONCE = 20
/** Past the time limit, a host that is silent for this long is given up. */
const OVERTIME_SILENCE_SECONDS = 3

interface Added {
  ids: string[]
  /** The run that standard input became. Its path is only that of a copy. */
  pipedId?: string
  hasFailed: boolean
}

/** A source that fails does not keep the others from being read. */
async function addSources(
  ask: Ask,
  sources: string[],
  { input, fact, project, regroup }: AddInput,
): Promise<Added> {
  const ids = new Set<string>()
  let pipedId: string | undefined
  let hasFailed = false
  for (const source of new Set(sources)) {
    try {
      if (input && source === '-') {
        const { id, isWhole } = await addStandardInput(ask, input, fact)
        if (project) await ask('runs.label', { changes: [{ run: id, project }] })
        pipedId = id
        ids.add(id)
        hasFailed ||= !isWhole
        continue
      }
      const found = await ask('runs.add', { source, facts: fact, project, regroups: regroup })
      if (found.length === 0) warn(`No runs were found under ${source}.`)
      for (const { id } of found) ids.add(id)
    } catch (error) {
      if (error instanceof CatalogError) throw error
      warn(messageOf(error))
      hasFailed = true
    }
  }
  return { ids: [...ids], pipedId, hasFailed }
}

/**
 * Ends when every run has, at the deadline, or on Ctrl-C. A folder of runs may always gain another,
 * so only the last two end that. Returns the ids of all runs, with those that have appeared.
 */
async function follow(ask: Ask, deadline: number): Promise<string[]> {
  const interruption = new AbortController()
  const { signal } = interruption
  process.once('SIGINT', () => interruption.abort())
  const interrupted = once(signal, 'abort')

  for (let isFirst = true; ; isFirst = false) {
    const isOver = performance.now() >= deadline
    const { runs, expectsMore } = await ask('runs.followAdded', { searchesNow: isOver })
    const ids = runs.map(({ id }) => id)
    const going = runs.filter(({ state }) => isLive(state) || state === 'unknown')
    if (signal.aborted) return ids
    if (isOver || (going.length === 0 && !expectsMore && !isFirst)) {
      await Promise.race([ask('runs.read', { runs: ids }), interrupted])
      return ids
    }
    statusLine.show(followingLine(going))
    await pause(Math.min(POLL_MS, Math.max(0, deadline - performance.now())))
  }
}

function followingLine(runs: RunSummary[]): string {
  if (runs.length === 0) return 'Waiting for new runs; Ctrl-C stops'
  return runs.length === 1 ? progressLine(runs[0]!) : `Following ${plural(runs.length, 'run')}`
}

const detailsOf = (ask: Ask, runs: RunSummary[]): Promise<RunDetail[]> =>
  Promise.all(runs.map(({ id }) => ask('runs.get', { run: id })))

function warnAbout(run: Replies['runs.overviews'][number], pipedId: string | undefined): void {
  const { id, warnings, series, source, launch, job, isEmpty, isOfStore } = run
  for (const warning of warnings) warn(warning)
  if (series.length > 0 || launch || job || isOfStore) return
  if (id === pipedId)
    warn(isEmpty ? 'Standard input is empty.' : 'No metrics were found in standard input.')
  else warn(isEmpty ? `${source.path} is empty.` : `No metrics were found in ${source.path}.`)
}

/** Says what was wrong with each run's files. Thousands of runs are not held with all their series. */
async function review(ask: Ask, { ids, pipedId }: Added): Promise<RunSummary[]> {
  statusLine.clear()
  let apart = 0
  for (let at = 0; at < ids.length; at += REVIEWED_AT_ONCE) {
    if (at > 0) statusLine.show(`Checking ${formatCount(at + 1)} of ${formatCount(ids.length)}`)
    const runs = ids.slice(at, at + REVIEWED_AT_ONCE)
    for (const run of await ask('runs.overviews', { runs, skipsSound: true })) {
      warnAbout(run, pipedId)
      if (run.regrouping) apart++
    }
  }
  statusLine.clear()
  if (apart > 0)
    warn(
      `${plural(apart, 'run')} of the catalog are parts of fewer jobs. To make one run of each job, add --regroup.`,
    )
  return ask('runs.summaries', { runs: ids })
}

async function add(ask: Ask, sources: string[], options: AddInput): Promise<number> {
  const follows = options.follow && !sources.includes('-')
  const deadline = performance.now() + (options.timeout ?? Infinity) * 1000
  const overtime = setInterval(() => {
    if (performance.now() >= deadline)
      void ask('hosts.giveUpIfSilent', { seconds: OVERTIME_SILENCE_SECONDS })
  }, POLL_MS).unref()

  const added = await addSources(ask, sources, options)
  if (follows) added.ids = await follow(ask, deadline)
  else await ask('runs.read', { runs: added.ids })
  for (const id of added.ids) if (follows || id === added.pipedId) await noteIfWatched(ask, id)
  clearInterval(overtime)

  const runs = await review(ask, added)
  if (options.json) printJson(await detailsOf(ask, runs))
  else if (runs.length > 0) print(runTable(await withLabels(ask, runs)))
  return added.hasFailed ? 1 : 0
}

const explainLogs = (ask: Ask, { id, logs }: RunDetail) =>
  Promise.all(
    logs.map(async ({ id: log, name }) => ({
      name,
      ...(await ask('logs.explain', { run: id, log })),
    })),
  )

async function inspect(ask: Ask, path: string, options: AddInput): Promise<number> {
  const added = await addSources(ask, [path], options)
  await ask('runs.read', { runs: added.ids })
  const runs = await detailsOf(ask, await review(ask, added))
  const explained = await Promise.all(
    runs.map(async (run) => ({ run, logs: options.explain ? await explainLogs(ask, run) : null })),
  )
  const reports = explained.flatMap(({ run, logs }) => [
    runReport(run),
    ...(logs ?? []).map((log) => explanationReport(log.name, log)),
    ...(logs?.length === 0 ? ['It has no log to explain: its files name their own numbers.'] : []),
  ])
  if (options.json && !added.hasFailed)
    printJson(explained.map(({ run, logs }) => (logs ? { ...run, explanations: logs } : run)))
  else if (runs.length > 0) print(reports.join('\n\n'))
  return added.hasFailed || runs.length === 0 ? 1 : 0
}

export const addCommand = (sources: string[], options: AddFlags): Promise<number> =>
  withStandardInput(sources, options.timeout, (input) =>
    withMonitor((ask) => add(ask, sources, { ...options, input }), WITH_WARNINGS),
  )

export const inspectCommand = (path: string, options: AddFlags): Promise<number> =>
  withStandardInput([path], undefined, (input) =>
    withMonitor((ask) => inspect(ask, path, { ...options, input }), {
      ...WITH_WARNINGS,
      catalog: 'scratch',
    }),
  )

/** What a foreground run's helper does. */
export function recordCommand(folder: string): Promise<number> {
  return withMonitor(
    async (ask) => {
      for (const { id } of await ask('runs.add', { source: folder })) {
        await ask('runs.read', { runs: [id] })
        await noteIfWatched(ask, id)
      }
      return 0
    },
    { timeoutMs: RECORDING_TIMEOUT_MS },
  )
}
