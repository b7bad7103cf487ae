// `stepwatch run --host`. The command always runs detached there; in the foreground we show its log.
import { setTimeout as pause } from 'node:timers/promises'
import { messageOf } from '@shared/errors'
import { isLive, type RunDetail } from '@shared/model'
import { refuseAlteredArguments } from '../../hosts/local/caller'
import { currentRun, noteIfWatched, withMonitor, type Ask } from '../client'
import { warn } from '../terminal'
import { recordsCode, reportStart, type RunOptions } from './run-command'

const POLL_MS = 300

/** Says what the log cannot, and returns the status to exit with. */
function reportEnd(run: RunDetail): number {
  if (run.wrapperProblem && run.state === 'failed') warn(`${run.wrapperProblem}.`)
  for (const warning of run.warnings) warn(warning)
  return run.exitStatus ?? 1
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

  let shown = 0
  for (let run = started, wasOffline = false; ; run = await currentRun(ask, run.id)) {
    const [log] = run.logs
    if (log && log.bytes > shown) {
      const { base64 } = await ask('logs.bytes', { log: log.id, from: shown, to: log.bytes })
      process.stdout.write(Buffer.from(base64, 'base64'))
    }
    shown = log?.bytes ?? 0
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
  const tags = options.tag?.filter(Boolean)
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
      recordsCode: recordsCode(options),
    })
    if (options.detach) return reportStart(run, options)
    const status = await showUntilEnd(ask, run)
    await noteIfWatched(ask, run.id)
    return status
  })
}
