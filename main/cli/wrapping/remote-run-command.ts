// `stepwatch run --host`. The command always runs detached there; in the foreground we show its log.
import { setTimeout as pause } from 'node:timers/promises'
import { messageOf } from '@shared/errors'
import { isLive, type RunDetail } from '@shared/model'
import { refuseAlteredArguments } from '../../hosts/local/caller'
import { currentRun, noteIfWatched, WITH_WARNINGS, withMonitor, type Ask } from '../client'
import { warn } from '../terminal'
import { hasNeverStarted, recordsCode, reportStart, type RunOptions } from './run-command'

const POLL_MS = 300

/** Says what the log cannot, and returns the status to exit with. */
function reportEnd(run: RunDetail): number {
  if (run.wrapperProblem && run.state === 'failed') warn(`${run.wrapperProblem}.`)
  if (hasNeverStarted(run)) warn(`${run.cause}.`)
  for (const warning of run.warnings) warn(warning)
  return run.exitStatus ?? 1
}

/** Returns a function that passes on what is new: the log of each attempt, and what the run waits for. */
function outputShower(ask: Ask): (run: RunDetail) => Promise<void> {
  const shownBytes = new Map<number, number>()
  const said = new Set<string>()
  return async (run) => {
    // Each attempt has a log in the run's folder, and the last comes first among the run's logs.
    const count = run.files.filter((path) => path.startsWith(`${run.source.path}/output.`)).length
    const own = run.logs.slice(0, count)
    for (const { id: log, bytes: to } of own.toReversed()) {
      const from = shownBytes.get(log) ?? 0
      if (to > from) {
        const { base64 } = await ask('logs.bytes', { log, from, to })
        process.stdout.write(Buffer.from(base64, 'base64'))
      }
      shownBytes.set(log, to)
    }
    const waiting = run.state === 'queued' && run.phase ? [`${run.phase.text}.`] : []
    for (const text of [...run.retryNotes, ...waiting].filter((one) => !said.has(one))) {
      warn(text)
      said.add(text)
    }
  }
}

async function showUntilEnd(ask: Ask, started: RunDetail): Promise<number> {
  let interrupts = 0
  process.on('SIGINT', () => {
    warn(
      interrupts === 0
        ? 'Asking the run to stop. Press Ctrl-C again to kill it.'
        : 'Killing the run.',
    )
    const graceSeconds = interrupts++ === 0 ? undefined : 0
    ask('runs.stop', { run: started.id, graceSeconds }).catch((error: unknown) => {
      warn(`${messageOf(error)} The run may go on; its id is ${started.id}.`)
      process.exit(1)
    })
  })
  process.stdout.on('error', () => {})

  const show = outputShower(ask)
  for (let run = started, wasOffline = false; ; run = await currentRun(ask, run.id)) {
    await show(run)
    if (run.offline && !wasOffline)
      warn(`${run.host} is offline. The run goes on there, and its output will follow.`)
    wasOffline = run.offline
    if (!isLive(run.state) && run.importing === null) return reportEnd(run)
    await pause(POLL_MS)
  }
}

export function runRemotely(command: string[], options: RunOptions): Promise<number> {
  refuseAlteredArguments()
  const { host, cwd, setup, name, fact: facts, project, watch, resume, env } = options
  const { after, gpus, retry: retries, resumeWith, stopOn } = options
  const tags = options.tag?.filter(Boolean)
  const relaying = { ...WITH_WARNINGS, hidesProgress: true }
  return withMonitor(async (ask) => {
    const run = await ask('runs.start', {
      command,
      host,
      cwd,
      setup,
      name,
      tags,
      facts,
      project,
      watch,
      resume,
      env,
      after,
      gpus,
      retries,
      resumeWith,
      stopOn,
      recordsCode: recordsCode(options),
    })
    if (options.detach) return reportStart(run, options)
    const status = await showUntilEnd(ask, run)
    await noteIfWatched(ask, run.id)
    return status
  }, relaying)
}
