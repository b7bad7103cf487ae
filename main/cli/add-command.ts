// `stepwatch add` and `stepwatch inspect`.
import { existsSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as pause } from 'node:timers/promises'
import type { PushedEvent } from '@shared/contract'
import { formatCount, formatPercent, plural } from '@shared/display'
import { messageOf } from '@shared/errors'
import {
  isLive,
  type FactValues,
  type Pattern,
  type RunDetail,
  type RunOverview,
  type RunSummary,
} from '@shared/model'
import { IN_MEMORY, isCatalogError } from '../catalog/database'
import { homeAt } from '../hosts/local/home'
import type { Monitor } from '../monitor/monitor'
import { withView } from '../monitor/runs/stored-run'
import { progressLine, runReport, runTable } from './describe'
import type { InputPipe } from './input-pipe'
import { RECORDING_TIMEOUT_MS } from './run-command'
import { SideBySide } from './side-by-side'
import { addStandardInput, withStandardInput } from './standard-input'
import { print, printJson, statusLine, warn } from './terminal'
import { noteIfWatched } from './watched-end'
import { withMonitor } from './with-monitor'

export interface AddFlags {
  follow?: boolean
  timeout?: number
  fact?: FactValues
  json?: boolean
}

/** The options, and standard input if it is among the sources. */
type AddInput = AddFlags & { input: InputPipe | null }

const POLL_MS = 250
const RESCAN_MS = 2000
/** However large a followed folder, searching it takes a small share of the time. */
const RESCAN_REST = 10
/** Past the time limit, a host that is silent for this long is given up. */
const OVERTIME_SILENCE_MS = 3000

interface Added {
  ids: string[]
  /** The run that standard input became. Its path is only that of a copy. */
  pipedId?: string
  hasFailed: boolean
}

function showScan(event: PushedEvent): void {
  if (event.type === 'scanning')
    statusLine.show(
      `Searching ${event.path}: ${plural(event.runs, 'run')} in ${plural(event.folders, 'folder')}`,
    )
  if (event.type === 'unpacking')
    statusLine.show(`Unpacking ${event.path}: ${formatPercent(event.share)}`)
  if (event.type === 'warning') warn(event.text)
}

/** A source that fails does not keep the others from being read. */
async function addSources(
  monitor: Monitor,
  sources: string[],
  { input, fact }: AddInput,
): Promise<Added> {
  const ids = new Set<string>()
  let pipedId: string | undefined
  let hasFailed = false
  for (const source of new Set(sources)) {
    try {
      if (input && source === '-') {
        const { id, isWhole } = await addStandardInput(monitor, input, fact)
        pipedId = id
        ids.add(id)
        hasFailed ||= !isWhole
        continue
      }
      const found = await monitor.handlers['runs.add']({ source, facts: fact })
      if (found.length === 0) warn(`No runs were found under ${source}.`)
      for (const { id } of found) ids.add(id)
    } catch (error) {
      if (isCatalogError(error)) throw error
      warn(messageOf(error))
      hasFailed = true
    }
  }
  return { ids: [...ids], pipedId, hasFailed }
}

async function finishReading(monitor: Monitor, reads: SideBySide, count: number): Promise<void> {
  const ticker = setInterval(() => {
    const { unfinished } = reads
    const run = monitor.catalog.runs.get(unfinished[0] ?? '')?.summary
    if (run)
      statusLine.show(
        `AddInput ${formatCount(count - unfinished.length + 1)} of ${formatCount(count)}: ${run.name} ${formatPercent(run.importing)}`,
      )
  }, POLL_MS)
  await reads.finish().finally(() => clearInterval(ticker))
}

/** With a deadline, it goes on to follow the runs. */
async function readSources(
  monitor: Monitor,
  sources: string[],
  options: AddInput,
  deadline?: number,
): Promise<Added> {
  const added = await addSources(monitor, sources, options)
  const ids = new Set(added.ids)
  const reads = new SideBySide(monitor)
  try {
    reads.read(added.ids)
    if (deadline !== undefined) await follow(monitor, reads, ids, deadline, options)
    await finishReading(monitor, reads, ids.size)
  } finally {
    reads.abandon()
  }
  return { ...added, ids: [...ids].filter((id) => monitor.catalog.runs.get(id)) }
}

/**
 * Ends when every run has, at the time limit, or on Ctrl-C. A folder of runs may always gain
 * another, so only the last two end that. Runs that appear are added to `ids`.
 */
async function follow(
  monitor: Monitor,
  reads: SideBySide,
  ids: Set<string>,
  deadline: number,
  { fact = {} }: AddFlags,
): Promise<void> {
  let isInterrupted = false
  let rescanAt = performance.now() + RESCAN_MS
  process.once('SIGINT', () => {
    isInterrupted = true
    reads.abandon()
  })
  const isOver = () => isInterrupted || performance.now() >= deadline
  const going = () =>
    [...ids]
      .flatMap((id) => monitor.catalog.runs.get(id)?.summary ?? [])
      .filter(({ state }) => isLive(state) || state === 'unknown')

  do {
    await pause(Math.min(POLL_MS, Math.max(0, deadline - performance.now())))
    const runs = going()
    if (isInterrupted) return
    if (runs.length === 0 && reads.unfinished.length === 0 && !monitor.expectsRuns) return
    statusLine.show(followingLine(runs))
    reads.read(runs.map(({ id }) => id))

    const start = performance.now()
    if (start < Math.min(rescanAt, deadline)) continue
    const fresh = (await monitor.searchAddedFolders(fact)).filter((id) => !ids.has(id))
    rescanAt = performance.now() + Math.max(RESCAN_MS, (performance.now() - start) * RESCAN_REST)
    for (const id of fresh) ids.add(id)
    if (!isInterrupted) reads.read(fresh)
  } while (!isOver())
}

function followingLine(runs: RunSummary[]): string {
  if (runs.length === 0) return 'Waiting for new runs; Ctrl-C stops'
  return runs.length === 1 ? progressLine(runs[0]!) : `Following ${plural(runs.length, 'run')}`
}

const detailsOf = (monitor: Monitor, { ids }: Added): Promise<RunDetail[]> =>
  Promise.all(ids.map((run) => monitor.handlers['runs.get']({ run })))

/** Says what was wrong with each run's files. */
function review(monitor: Monitor, { ids, pipedId }: Added): RunOverview[] {
  statusLine.clear()
  const runs = ids.map((id) => withView(monitor.catalog, id, (view) => view.overview(Date.now())))
  for (const { id, warnings, series, source, job } of runs) {
    for (const warning of warnings) warn(warning)
    if (series.length > 0 || source.kind === 'launched' || job) continue
    const isEmpty = monitor.catalog.streams
      .ofRun(id)
      .every(({ length, format }) => length === 0 || format === 'config')
    if (id === pipedId)
      warn(isEmpty ? 'Standard input is empty.' : 'No metrics were found in standard input.')
    else warn(isEmpty ? `${source.path} is empty.` : `No metrics were found in ${source.path}.`)
  }
  return runs
}

function add(sources: string[], options: AddInput): Promise<number> {
  return withMonitor(
    async (monitor) => {
      const follows = options.follow && !sources.includes('-')
      const deadline = performance.now() + (options.timeout ?? Infinity) * 1000
      const overtime = setInterval(() => {
        if (performance.now() >= deadline) monitor.giveUpOnSilentHosts(OVERTIME_SILENCE_MS)
      }, POLL_MS)
      const added = await readSources(
        monitor,
        sources,
        options,
        follows ? deadline : undefined,
      ).finally(() => clearInterval(overtime))
      for (const id of added.ids)
        if (follows || id === added.pipedId) await noteIfWatched(monitor, id)
      const runs = review(monitor, added)
      if (options.json) printJson(await detailsOf(monitor, added))
      else if (runs.length > 0) print(runTable(runs))
      return added.hasFailed ? 1 : 0
    },
    { onEvent: showScan },
  )
}

export const addCommand = (sources: string[], options: AddFlags): Promise<number> =>
  withStandardInput(sources, options.timeout, (input) => add(sources, { ...options, input }))

async function savedPatterns(): Promise<Pattern[]> {
  if (!existsSync(homeAt().catalog)) return []
  return withMonitor(async (monitor) => monitor.handlers['patterns.list']({})).catch(() => [])
}

async function inspectPath(path: string, options: AddInput): Promise<number> {
  const patterns = await savedPatterns()
  const scratch = homeAt(mkdtempSync(join(tmpdir(), 'stepwatch-inspect-')))
  const inspect = async (monitor: Monitor) => {
    monitor.catalog.preferences.setPatterns(patterns)
    const added = await readSources(monitor, [path], options)
    review(monitor, added)
    const runs = await detailsOf(monitor, added)
    if (options.json && !added.hasFailed) printJson(runs)
    else if (runs.length > 0) print(runs.map(runReport).join('\n\n'))
    return added.hasFailed || runs.length === 0 ? 1 : 0
  }
  return withMonitor(inspect, {
    home: { ...scratch, catalog: IN_MEMORY },
    onEvent: showScan,
  }).finally(() => rmSync(scratch.folder, { recursive: true, force: true }))
}

export const inspectCommand = (path: string, options: AddFlags): Promise<number> =>
  withStandardInput([path], undefined, (input) => inspectPath(path, { ...options, input }))

/** What a foreground run's helper does. */
export function recordCommand(folder: string): Promise<number> {
  return withMonitor(
    async (monitor) => {
      for (const { id } of await monitor.handlers['runs.add']({ source: folder })) {
        await monitor.catchUp(id)
        await noteIfWatched(monitor, id)
      }
      return 0
    },
    { timeoutMs: RECORDING_TIMEOUT_MS },
  )
}
