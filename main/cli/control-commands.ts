// The commands that wait for runs, stop them or remove them.
import { describePhase, formatCount, fullName } from '@shared/display'
import { messageOf } from '@shared/errors'
import { DEFAULT_GRACE_SECONDS, TRASH_DAYS, type RunDetail } from '@shared/model'
import {
  chosenRuns,
  confirm,
  matchingRuns,
  NO_MATCH,
  pointedAt,
  requireChoice,
  someRuns,
  type WhereOption,
} from './choosing'
import {
  currentRun,
  isParked,
  logInFor,
  noteIfWatched,
  withLabels,
  withMonitor,
  type Ask,
} from './client'
import { progressLine, resultLine } from './describe'
import { harmless, print, printJson, statusLine, warn, warnOnce } from './terminal'
import { waitFor, type Awaited, type Wait } from './waiting'

interface Options extends WhereOption {
  json?: boolean
  timeout?: number
  until?: string
  yes?: boolean
  trash?: boolean
}

const TIMED_OUT = 124
/** After the grace period, the kill itself should take no longer than this. */
const KILL_SECONDS = 15

function lineOfWaiting(run: RunDetail): string {
  if (run.offline) return `${run.host} is offline · ${progressLine(run)}`
  return run.stopping ? `Stopping ${run.name}…` : progressLine(run)
}

async function watchUntil(ask: Ask, ids: string[], wait: Wait): Promise<Awaited[]> {
  const awaited = await waitFor(ask, ids, {
    ...wait,
    onWaiting([first, ...others], unknownName) {
      if (unknownName) warnOnce(`${unknownName.text} Waiting for it to be logged.`)
      const count = `${formatCount(others.length + 1)} of ${formatCount(ids.length)} left`
      statusLine.show(
        `${ids.length > 1 ? `${count} · ${first!.name} ` : ''}${lineOfWaiting(first!)}`,
      )
    },
  })
  statusLine.clear()
  for (const { run, outcome } of awaited)
    if (wait.until === undefined || outcome === 'ended') await noteIfWatched(ask, run.id)
  const runs = await withLabels(
    ask,
    awaited.map(({ run }) => run),
  )
  return awaited.map((one, at) => ({ ...one, run: runs[at]! }))
}

/** One run that was named is printed as it is, and any other choice as an array. */
function report(awaited: Awaited[], references: string[], { json, where }: Options): void {
  const runs = awaited.map(({ run }) => run)
  if (json) printJson(references.length === 1 && where === undefined ? runs[0] : runs)
  else runs.forEach((run) => print(resultLine(run)))
}

function statusOf({ run, outcome, unknownName }: Awaited, { until, timeout }: Options): number {
  if (isParked(run))
    warn(
      `${describePhase(run.phase!)}. When its results come back, add their zip file with: stepwatch add FILE`,
    )
  if (outcome === 'timedOut') {
    warn(`${fullName(run)} has not ${until ? `reached ${until}` : 'ended'} after ${timeout} s.`)
    return TIMED_OUT
  }
  if (until === undefined) return run.state === 'succeeded' ? 0 : 1
  if (outcome === 'fits') return 0
  warn(`${fullName(run)} has ended without ${until}.`)
  if (unknownName) warn(pointedAt(until, unknownName).message)
  return 1
}

export function waitCommand(references: string[], options: Options): Promise<number> {
  requireChoice(references, options)
  const { until, timeout: timeoutSeconds = Infinity } = options
  return withMonitor(async (ask) => {
    const runs = await someRuns(ask, references, options)
    for (const { id, offline } of runs) if (offline) await logInFor(ask, await currentRun(ask, id))
    const ids = runs.map(({ id }) => id)
    const awaited = await watchUntil(ask, ids, { until, timeoutSeconds })
    report(awaited, references, options)
    return Math.max(...awaited.map((one) => statusOf(one, options)))
  })
}

/** One run's refusal does not spare the others. Returns those for which it was done. */
async function forEachRun<Run>(runs: Run[], act: (run: Run) => Promise<unknown>): Promise<Run[]> {
  const done: Run[] = []
  for (const run of runs) {
    try {
      await act(run)
      done.push(run)
    } catch (error) {
      if (runs.length === 1) throw error
      warn(messageOf(error))
    }
  }
  return done
}

export function cancelCommand(references: string[], options: Options): Promise<number> {
  requireChoice(references, options)
  const { where, timeout: graceSeconds = DEFAULT_GRACE_SECONDS } = options
  return withMonitor(async (ask) => {
    const named = await chosenRuns(ask, references, {})
    const matching = where === undefined ? [] : await matchingRuns(ask, where)
    const others = matching.filter((run) => run.canStop && !named.some(({ id }) => id === run.id))
    // Those that wait go first, lest they take the GPUs that the others free.
    const runs = [...named, ...others].sort(
      (a, b) => Number(b.state === 'queued') - Number(a.state === 'queued'),
    )
    if (runs.length === 0)
      warn(matching.length > 0 ? 'None of these runs can be stopped.' : NO_MATCH)
    else if (where !== undefined && !options.yes)
      await confirm(ask, runs, (count) => `Stop ${count}?`)
    const ids = runs.map(({ id }) => id)
    const asked = await forEachRun(ids, (run) => ask('runs.stop', { run, graceSeconds }))
    const awaited = await watchUntil(ask, asked, { timeoutSeconds: graceSeconds + KILL_SECONDS })
    report(awaited, references, options)
    const alive = awaited.filter(({ outcome }) => outcome === 'timedOut')
    for (const { run } of alive) warn(`${fullName(run)} was asked to stop, and has not ended yet.`)
    return alive.length === 0 && asked.length === runs.length ? 0 : 1
  })
}

export function rmCommand(references: string[], options: Options): Promise<number> {
  requireChoice(references, options)
  const { where, trash, json } = options
  return withMonitor(async (ask) => {
    // Only a launched run is refused while it runs, so no other needs to be read first.
    const runs = await chosenRuns(ask, references, { where, isStrict: true, onlyIfLaunched: true })
    if (runs.length === 0) warn(NO_MATCH)
    else if (where !== undefined && !options.yes)
      await confirm(ask, runs, (count) =>
        trash ? `Move ${count} to the Trash?` : `Remove ${count} for good?`,
      )
    const removed = await forEachRun(runs, async ({ id, name }) => {
      await (trash ? ask('runs.delete', { runs: [id] }) : ask('runs.remove', { run: id }))
      const which = `${harmless(name)} (${id})`
      if (!json)
        print(trash ? `Moved ${which} to the Trash, for ${TRASH_DAYS} days.` : `Removed ${which}.`)
    })
    if (json) printJson({ removed: removed.map(({ id }) => id) })
    return removed.length === runs.length ? 0 : 1
  })
}
