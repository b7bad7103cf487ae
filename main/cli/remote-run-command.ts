// `stepwatch run --host`. The command always runs detached there; in the foreground we show its log.
import { setTimeout as pause } from 'node:timers/promises'
import { messageOf } from '@shared/errors'
import { isLive, type RunDetail } from '@shared/model'
import { refuseAlteredArguments } from '../hosts/local/caller'
import type { Monitor } from '../monitor/monitor'
import { reportStart, type RunOptions } from './run-command'
import { warn } from './terminal'
import { noteIfWatched } from './watched-end'
import { currentRun, withMonitor } from './with-monitor'

const POLL_MS = 300

/** Says what the log cannot, and returns the status to exit with. */
function reportEnd(monitor: Monitor, run: RunDetail): number {
  const { process } = monitor.catalog.runs.get(run.id)!.observation
  if (process?.kind === 'exited' && process.problem && run.state === 'failed')
    warn(`${process.problem}.`)
  for (const warning of run.warnings) warn(warning)
  return run.exitStatus ?? 1
}

async function showUntilEnd(monitor: Monitor, started: RunDetail): Promise<number> {
  let interrupts = 0
  process.on('SIGINT', () => {
    warn(
      interrupts === 0
        ? 'Asking the run to stop. Press Ctrl-C again to kill it.'
        : 'Killing the run.',
    )
    const graceSeconds = interrupts++ === 0 ? undefined : 0
    Promise.resolve(monitor.handlers['runs.stop']({ run: started.id, graceSeconds })).catch(
      (error: unknown) => {
        warn(`${messageOf(error)} The run may go on; its id is ${started.id}.`)
        process.exit(1)
      },
    )
  })
  process.stdout.on('error', () => {})

  let shown = 0
  for (let run = started, wasOffline = false; ; run = await currentRun(monitor, run.id)) {
    const [log] = run.logs
    if (log && log.bytes > shown)
      process.stdout.write(monitor.catalog.logs.bytes(log.id, shown, log.bytes))
    shown = log?.bytes ?? 0
    if (run.offline && !wasOffline)
      warn(`${run.host} is offline. The run goes on there, and its output will follow.`)
    wasOffline = run.offline
    if (!isLive(run.state) && run.importing === null) return reportEnd(monitor, run)
    await pause(POLL_MS)
  }
}

export function runRemotely(command: string[], options: RunOptions): Promise<number> {
  refuseAlteredArguments()
  const { host, cwd, setup, name, tag: tags, fact: facts } = options
  return withMonitor(async (monitor) => {
    const run = await monitor.handlers['runs.start']({
      command,
      host,
      cwd,
      setup,
      name,
      tags,
      facts,
    })
    if (options.detach) return reportStart(run, options)
    const status = await showUntilEnd(monitor, run)
    await noteIfWatched(monitor, run.id)
    return status
  })
}
