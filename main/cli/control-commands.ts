// The commands that wait for a run, stop it or remove it.
import { setTimeout as pause } from 'node:timers/promises'
import { describePhase } from '@shared/display'
import { DEFAULT_GRACE_SECONDS, isLive, type RunDetail } from '@shared/model'
import { currentRun, ifWritable, logInFor, noteIfWatched, withMonitor, type Ask } from './client'
import { progressLine, resultLine } from './describe'
import { harmless, print, printJson, statusLine, warn } from './terminal'

interface Options {
  json?: boolean
  timeout?: number
}

const POLL_MS = 200
const TIMED_OUT = 124
/** A log that was written this recently may be about to grow, though it has not been seen to. */
const JUST_WRITTEN_MS = 10_000
/** After the grace period, the kill itself should take no longer than this. */
const KILL_SECONDS = 15

/** Such a run has been packed up for another machine, and nothing here will ever start it. */
const isParked = (run: RunDetail) =>
  run.state === 'queued' && !run.job && !run.launch && run.phase !== null

export function isOver(run: RunDetail): boolean {
  if (run.importing !== null) return false
  if (run.state === 'unknown') return Date.now() - (run.updatedAt ?? 0) > JUST_WRITTEN_MS
  return !isLive(run.state) || isParked(run)
}

async function waitFor(ask: Ask, first: RunDetail, timeoutSeconds: number): Promise<RunDetail> {
  const deadline = performance.now() + timeoutSeconds * 1000
  let run = first
  while (!isOver(run) && performance.now() < deadline) {
    statusLine.show(
      run.offline
        ? `${run.host} is offline · ${progressLine(run)}`
        : run.stopping
          ? `Stopping ${run.name}…`
          : progressLine(run),
    )
    await pause(Math.min(POLL_MS, Math.max(0, deadline - performance.now())))
    run = await currentRun(ask, run.id)
  }
  statusLine.clear()
  await noteIfWatched(ask, run.id)
  return run
}

function report(run: RunDetail, { json }: Options): void {
  if (json) printJson(run)
  else print(resultLine(run))
}

export function waitCommand(reference: string, options: Options): Promise<number> {
  return withMonitor(async (ask) => {
    const run = await waitFor(
      ask,
      await logInFor(ask, await currentRun(ask, reference)),
      options.timeout ?? Infinity,
    )
    report(run, options)
    if (isParked(run))
      warn(
        `${describePhase(run.phase!)}. When its results come back, add their zip file with: stepwatch add FILE`,
      )
    if (!isOver(run)) warn(`${run.name} has not ended after ${options.timeout} s.`)
    return !isOver(run) ? TIMED_OUT : run.state === 'succeeded' ? 0 : 1
  })
}

export function cancelCommand(reference: string, options: Options): Promise<number> {
  const graceSeconds = options.timeout ?? DEFAULT_GRACE_SECONDS
  return withMonitor(async (ask) => {
    const { id } = await currentRun(ask, reference)
    await ask('runs.stop', { run: id, graceSeconds })
    const run = await waitFor(ask, await currentRun(ask, id), graceSeconds + KILL_SECONDS)
    report(run, options)
    if (!isOver(run)) warn(`${run.name} was asked to stop, and has not ended yet.`)
    return isOver(run) ? 0 : 1
  })
}

export function rmCommand(references: string[], options: Options): Promise<number> {
  return withMonitor(async (ask) => {
    const runs = new Map<string, string>()
    for (const reference of references) {
      await ifWritable(ask('runs.refresh', { run: reference }))
      const { id, name } = await ask('runs.get', { run: reference, isStrict: true })
      runs.set(id, name)
    }
    for (const [id, name] of runs) {
      await ask('runs.remove', { run: id })
      if (!options.json) print(`Removed ${harmless(name)} (${id}).`)
    }
    if (options.json) printJson({ removed: [...runs.keys()] })
    return 0
  })
}
