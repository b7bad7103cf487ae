// How a command reaches the monitor: through the contract, as a window does.
import type { Payload, PushedEvent, Replies, RequestName } from '@shared/contract'
import { UsageError } from '@shared/errors'
import { isLive, type LogInfo, type RunDetail, type RunSummary } from '@shared/model'
import { connect, type ConnectOptions } from '../monitor/runtime/in-process'
import { askInTerminal, canAsk } from './ask-in-terminal'
import { progressText } from './progress'
import { statusLine, warn } from './terminal'

/** The catalog cannot be read or written now. */
export class CatalogError extends Error {}

export class DamageError extends Error {}

const ERRORS = { usage: UsageError, catalog: CatalogError, damage: DamageError }

export type Ask = <Name extends RequestName>(
  name: Name,
  payload: Payload<Name>,
) => Promise<Replies[Name]>

/** For a command whose request may succeed only in part. */
export const WITH_WARNINGS: ConnectOptions = {
  onEvent: (event) => event.type === 'warning' && warn(event.text),
}

interface ClientOptions extends ConnectOptions {
  /** For a command that relays a trainer's output, whose unfinished line must not be drawn over. */
  hidesProgress?: boolean
}

/** Keeps a monitor open for the length of one command, and shows the progress of its long work. */
export async function withMonitor<Result>(
  work: (ask: Ask) => Promise<Result>,
  { hidesProgress, ...options }: ClientOptions = {},
): Promise<Result> {
  let isProgressShown = false
  function onEvent(event: PushedEvent): void {
    const text = hidesProgress ? null : progressText(event)
    if (text === null) return options.onEvent?.(event)
    statusLine.show(text)
    isProgressShown = true
  }
  /** A line that the command itself has drawn stays, or it would flicker with each request. */
  function clearProgress(): void {
    if (isProgressShown) statusLine.clear()
    isProgressShown = false
  }

  const connection = connect({ askUser: askInTerminal, ...options, onEvent })
  clearProgress()
  try {
    return await work(async (name, payload) => {
      const outcome = await connection.request(name, payload)
      clearProgress()
      if (outcome.ok) return outcome.reply
      throw new (outcome.kind ? ERRORS[outcome.kind] : Error)(outcome.error)
    })
  } finally {
    statusLine.clear()
    connection.close()
  }
}

let hasWarned = false

/** What the catalog already holds can still be shown when it cannot be written. */
export async function ifWritable(update: Promise<unknown>): Promise<void> {
  try {
    await update
  } catch (error) {
    if (!(error instanceof CatalogError)) throw error
    if (!hasWarned) warn(`${error.message} What follows may be out of date.`)
    hasWarned = true
  }
}

/** The run as it is now: first reads whatever its source has that the catalog lacks. */
export async function currentRun(ask: Ask, run: string): Promise<RunDetail> {
  await ifWritable(ask('runs.refresh', { run }))
  return ask('runs.get', { run })
}

/** Also looks whether its checkpoints are still there. */
export async function checkedRun(ask: Ask, reference: string): Promise<RunDetail> {
  const run = await currentRun(ask, reference)
  if (run.checkpoints.length === 0) return run
  await ifWritable(ask('runs.checkCheckpoints', { run: run.id }))
  return ask('runs.get', { run: run.id })
}

/** A log that was written this recently may be about to grow, though it has not been seen to. */
const JUST_WRITTEN_MS = 10_000

/** Such a run has been packed up for another machine, and nothing here will ever start it. */
export const isParked = (run: RunDetail): boolean =>
  run.state === 'queued' && !run.job && !run.launch && run.phase !== null

export function isOver(run: RunDetail): boolean {
  if (run.importing !== null) return false
  if (run.state === 'unknown') return Date.now() - (run.updatedAt ?? 0) > JUST_WRITTEN_MS
  return !isLive(run.state) || isParked(run)
}

/** Each attempt may have a log of its own, so it is the one that has printed the last step. */
export async function latestLog(ask: Ask, run: RunDetail): Promise<LogInfo | undefined> {
  const { id, logs, launch, attempts } = run
  if (launch?.schedule) return logs.toSorted((a, b) => b.id - a.id)[0]
  if (attempts < 2 || logs.length < 2) return logs[0]
  const place = await ask('logs.rowOfStep', { run: id, step: run.step ?? Number.MAX_SAFE_INTEGER })
  return logs.find((log) => log.id === place?.log) ?? logs.at(-1)
}

/** Working labels out reads the runs' settings, so it is done only where names collide. */
export async function withLabels<Run extends Pick<RunSummary, 'id' | 'name'>>(
  ask: Ask,
  runs: Run[],
): Promise<Run[]> {
  if (new Set(runs.map(({ name }) => name)).size === runs.length) return runs
  const labels = await ask('runs.labels', {})
  return runs.map((run) => (labels[run.id] ? { ...run, label: labels[run.id] } : run))
}

/** For a command that stays with a run: logs in to its host, if that takes an answer and someone can give it. */
export async function logInFor(ask: Ask, run: RunDetail): Promise<RunDetail> {
  if (!run.offline || !canAsk) return run
  const { hosts } = await ask('hosts.list', {})
  if (hosts.find(({ name }) => name === run.host)?.state !== 'needsLogin') return run
  await ask('hosts.connect', { host: run.host })
  return currentRun(ask, run.id)
}

/**
 * For a command that has stayed with a run. Output to a file or a pipe may never be looked at.
 * A foreground run's helper has no terminal, so the variable tells it that the run has one.
 */
export async function noteIfWatched(ask: Ask, run: string): Promise<void> {
  if (process.stdout.isTTY || process.stderr.isTTY || process.env.STEPWATCH_ON_TERMINAL)
    await ifWritable(ask('alerts.noteWatched', { run }))
}
