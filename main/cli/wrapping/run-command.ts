// `stepwatch run`. The command's process never depends on the catalog: a helper process records it.
import { spawn } from 'node:child_process'
import { isAbsolute } from 'node:path'
import { setTimeout as pause } from 'node:timers/promises'
import { messageOf } from '@shared/errors'
import type { Condition } from '@shared/findings'
import type { FactValues, RunDetail } from '@shared/model'
import {
  alteredVariables,
  refuseAlteredArguments,
  refuseAlteredFolder,
} from '../../hosts/local/caller'
import { homeAt } from '../../hosts/local/home'
import { AS_NODE, SCRIPTS } from '../../hosts/local/installation'
import { prepareJob, startDetached, type PreparedJob } from '../../hosts/local/launch'
import type { CommandEnd } from '../../hosts/local/wrapper/command'
import { wrap } from '../../hosts/local/wrapper/wrap'
import { scheduleOf } from '../../model/schedule-request'
import type { Ask } from '../client'
import { harmless, print, printJson, warn } from '../terminal'
import { exitLike } from './exit-like'

export interface RunOptions {
  name?: string
  tag?: string[]
  host?: string
  cwd?: string
  setup?: string
  detach?: boolean
  capture: boolean
  fact?: FactValues
  project?: string
  watch?: string[]
  /** The id of the run that it continues. */
  resume?: string
  /** The variables that were set for that run. */
  env?: Record<string, string>
  after?: string[]
  gpus?: number
  retry?: number
  resumeWith?: string
  stopOn?: Condition[]
  code: boolean
  json?: boolean
}

export const recordsCode = ({ code }: RunOptions): boolean => code && !process.env.STEPWATCH_NO_CODE

export const RECORDING_TIMEOUT_MS = 2000
/** A long log is not waited for; whichever command next opens the catalog reads the rest. */
const LAST_RECORDING_MS = 5000

/** Resolves to what went wrong, or to null. */
function record(folder: string): Promise<string | null> {
  return new Promise((resolve) => {
    const helper = spawn(process.execPath, [SCRIPTS.cli, 'record', folder], {
      env: {
        ...process.env,
        ...AS_NODE,
        STEPWATCH_ON_TERMINAL: process.stdout.isTTY || process.stderr.isTTY ? '1' : '',
      },
      stdio: ['ignore', 'ignore', 'pipe'],
      // In the terminal's group, Ctrl-Z could suspend it while it holds the catalog's lock.
      detached: process.platform !== 'win32',
      windowsHide: true,
    })
    let complaint = ''
    helper.stderr?.setEncoding('utf8').on('data', (text: string) => (complaint += text))
    helper.on('error', (error) => resolve(error.message))
    helper.on('close', (status) => {
      const reason = complaint.replace(/^stepwatch: /, '').trim()
      resolve(status ? reason || 'The run could not be recorded.' : null)
    })
  })
}

async function runInForeground(
  { job, warning, isOnNetwork }: PreparedJob,
  options: RunOptions,
): Promise<CommandEnd> {
  let hasWarned = false
  const warnOnce = (text: string) => {
    if (!hasWarned) warn(text)
    hasWarned = true
  }
  const recordOrWarn = async () => {
    if (hasWarned || job.folder === null || isOnNetwork) return
    const problem = await record(job.folder)
    if (problem) warnOnce(`${problem} Training goes on, and its log is kept in ${job.folder}.`)
  }
  if (warning) warnOnce(warning)

  let firstRecording: Promise<void> | undefined
  const outcome = await wrap(job, {
    mode: options.capture ? 'foreground' : 'uncaptured',
    onStart: () => (firstRecording = recordOrWarn()),
    onNews: warn,
    onWarning: warnOnce,
    onOutputError: warn,
  })
  if (outcome.problem) warn(outcome.problem)
  await Promise.race([firstRecording?.then(recordOrWarn), pause(LAST_RECORDING_MS)])
  return outcome
}

/** Unlike `currentRun`, it fails on a catalog that cannot be written, and leaves the warning to us. */
async function recordedRun(ask: Ask, run: string): Promise<RunDetail> {
  await ask('runs.refresh', { run })
  return ask('runs.get', { run })
}

async function runDetached(
  { job, manifest, warning, isOnNetwork }: PreparedJob,
  options: RunOptions,
): Promise<number> {
  if (warning) warn(warning)
  await startDetached(job)
  const { folder } = job
  const { withMonitor } = await import('../client')
  const read = () =>
    withMonitor((ask) => recordedRun(ask, manifest.id), {
      timeoutMs: RECORDING_TIMEOUT_MS,
    })
  const run =
    folder === null || warning || isOnNetwork
      ? undefined
      : await read().catch((error: unknown) =>
          warn(`${messageOf(error)} Training goes on, and its log is kept in ${folder}.`),
        )

  const { id, name } = manifest
  return reportStart(
    run ?? {
      id,
      name,
      state: manifest.schedule ? 'queued' : 'running',
      ending: null,
      cause: null,
      exitStatus: null,
      series: [],
    },
    options,
  )
}

export const hasNeverStarted = ({ launch, state, exitStatus }: Partial<RunDetail>): boolean =>
  !!launch?.schedule && state === 'cancelled' && exitStatus === null

export function reportStart(run: Partial<RunDetail>, { json }: RunOptions): number {
  const { id, name, state, exitStatus, cause, phase } = run
  const wasNotFound = exitStatus === 126 || exitStatus === 127
  const neverStarted = wasNotFound || hasNeverStarted(run)
  const follow = `Follow it with: stepwatch wait ${id}`
  if (json) printJson(run)
  if (neverStarted) warn(cause ?? 'The command could not be started.')
  else if (!json && state === 'queued')
    print(harmless(`Queued ${name} as ${id}. ${phase ? `${phase.text}. ` : ''}${follow}`))
  else if (!json) print(`Started ${harmless(name!)} as ${id}. ${follow}`)
  return wasNotFound ? exitStatus : Number(neverStarted)
}

async function dependenciesOf({ after = [] }: RunOptions) {
  if (after.length === 0) return []
  const { withMonitor } = await import('../client')
  return withMonitor((ask) => ask('queue.dependencies', { runs: after }))
}

export async function runCommand(command: string[], options: RunOptions): Promise<number> {
  refuseAlteredArguments()
  if (!isAbsolute(options.cwd ?? '')) refuseAlteredFolder()
  for (const name of alteredVariables())
    warn(`The variable ${name} is not UTF-8, so the command gets it altered.`)
  const request = {
    command,
    cwd: options.cwd ?? process.cwd(),
    env: options.env ?? {},
    name: options.name,
    tags: options.tag ?? [],
    facts: options.fact ?? {},
    project: options.project,
    resumes: options.resume,
    watch: options.watch,
    recordsCode: recordsCode(options),
    stopOn: options.stopOn,
    schedule: scheduleOf(command, {
      ...options,
      retries: options.retry,
      after: await dependenciesOf(options),
    }),
  }
  const prepared = await prepareJob(request, homeAt())
  if (options.detach) return runDetached(prepared, options)
  // Outputs that were handed over, and a helper that is still reading, must not keep us here.
  return exitLike(await runInForeground(prepared, options))
}
