import { posix } from 'node:path'
import { UsageError } from '@shared/errors'
import { CHECKPOINT_FIELD } from '@shared/schedule'
import { ALERT_SCRIPT_FILE, alertFiles } from '../alerts/alert-folder'
import { CODE_FUNCTIONS, diffBytes } from '../code/scripts'
import { SAMPLING_FUNCTIONS } from '../gpu/scripts'
import { HostUnreachable } from '../host'
import { liveOutputVariables, manifestOf, RUN_FILES, type LaunchRequest } from '../run-folder'
import { COUNT_GPUS_MS, needsCheckpoint, requireGpus, scheduleFiles } from '../schedule/schedule'
import { LIST_GPUS_SCRIPT, STOP_RULE_FUNCTIONS } from '../schedule/scripts'
import { writePrivately } from './private-files'
import wrapper from './scripts/wrapper.sh?raw'
import type { Session } from './session'
import { quote, type Shell } from './shell'

const WRAPPER_FILE = 'wrapper.sh'
const WRAPPER = [SAMPLING_FUNCTIONS, CODE_FUNCTIONS, STOP_RULE_FUNCTIONS, wrapper].join('\n')
/** The status of a program that `timeout` has killed. */
const KILLED_STATUS = 137
/** Bars take their width from it, since there is no terminal. */
const COLUMNS = '180'

/** Each line must succeed, so each is run by itself. */
function setupVariables(setup = ''): Record<string, string> {
  const lines = setup
    .replace(/\\\r?\n/g, '')
    .split(/\r?\n/)
    .filter((line) => !/^\s*(#|$)/.test(line))
  const variables = Object.fromEntries(
    lines.map((line, index) => [`STEPWATCH_SETUP_${index}`, line]),
  )
  return { ...variables, STEPWATCH_SETUP: Object.keys(variables).join(' ') }
}

function resumeVariables({ schedule }: LaunchRequest): Record<string, string> {
  if (!schedule) return {}
  const words = schedule.resumeWith.map((word) =>
    word.split(CHECKPOINT_FIELD).map(quote).join('"$STEPWATCH_CHECKPOINT"'),
  )
  return {
    STEPWATCH_RESUME: words.join(' '),
    STEPWATCH_RESUME_NEEDS: needsCheckpoint(schedule) ? '1' : '',
  }
}

function exports(request: LaunchRequest): string {
  const badName = Object.keys(request.env).find((name) => !/^[A-Za-z_]\w*$/.test(name))
  if (badName !== undefined)
    throw new UsageError(`"${badName}" is not the name of an environment variable.`)
  const defaults = Object.entries({ ...liveOutputVariables(request.command), COLUMNS })
  const fixed = Object.entries({
    ...request.env,
    ...resumeVariables(request),
    ...setupVariables(request.setup),
    STEPWATCH_COMMAND: request.command.map(quote).join(' '),
  })
  return [
    ...defaults.map(([name, value]) => `export ${name}="\${${name}-${value}}"`),
    ...fixed.map(([name, value]) => `export ${name}=${quote(value)}`),
  ].join('\n')
}

async function checkGpus(hostName: string, shell: Shell, request: LaunchRequest): Promise<void> {
  if (!request.schedule?.gpus) return
  const limit = `$(command -v timeout >/dev/null && echo timeout -s KILL ${COUNT_GPUS_MS / 1000})`
  const { status, output } = await shell.run(
    `(${exports(request)}\n${limit} sh -c ${quote(LIST_GPUS_SCRIPT)})`,
  )
  if (status !== KILLED_STATUS)
    requireGpus(request.schedule.gpus, hostName, { status, stdout: output.toString() })
}

/** Writes a run folder on the host, starts its wrapper apart from our shell, and returns the folder. */
export async function launchRemotely(
  hostName: string,
  session: Session,
  request: LaunchRequest,
): Promise<string> {
  const { about, clock } = session
  const shell = await session.bulk()
  const cwd = posix.resolve(about.home, request.cwd.replace(/^~(?=$|\/)/, '.'))
  if ((await shell.run(`[ -d ${quote(cwd)} ]`)).status !== 0)
    throw new UsageError(`There is no folder ${cwd} on ${hostName} to run in.`)

  await checkGpus(hostName, shell, request)

  const { schedule, stopRules = '' } = request
  const manifest = manifestOf({ ...request, cwd }, { hostname: about.hostname, git: null })
  manifest.startedAt += clock.aheadMs
  const alerts = request.alertsFor?.(manifest)
  const folder = posix.join(about.folder, 'runs', manifest.id)
  const file = (...names: string[]) => quote(posix.join(folder, ...names))
  const files = {
    [RUN_FILES.log]: '',
    [WRAPPER_FILE]: WRAPPER,
    [RUN_FILES.stopRules]: stopRules,
    ...(schedule && scheduleFiles(schedule, manifest)),
    [RUN_FILES.manifest]: JSON.stringify(manifest, null, 2),
  }
  const detached = (...words: unknown[]) =>
    `"$detach" "$interpreter" ${words.join(' ')} >/dev/null 2>&1 &`
  const alerter =
    alerts &&
    `${writePrivately(posix.join(folder, RUN_FILES.alerts), alertFiles(alerts))}
      ${detached(file(RUN_FILES.alerts, ALERT_SCRIPT_FILE), file(RUN_FILES.alerts), 'sw_watch_run', alerts.silenceSeconds)}`
  const settings = [diffBytes(request.recordsCode ?? true), schedule?.gpus, schedule?.retries]
  // A run has its place in the queue before the next one is launched.
  const isUnderWay = `[ -e ${file(RUN_FILES.code)} ] || grep -q -E '^[0-9]+ waits|"status"' ${file(RUN_FILES.events)} ${file(RUN_FILES.exit)}`
  const script = `(
    ${writePrivately(folder, files)} && cd ${quote(cwd)} || exit
    detach=$(command -v setsid || command -v nohup)
    interpreter=$(command -v sh)
    ${alerter ?? ''}
    ${exports(request)}
    ${detached(file(WRAPPER_FILE), quote(folder), ...settings)}
  ) && for _ in ${'- '.repeat(schedule ? 50 : 10)}; do ${isUnderWay} && break; sleep 0.1 || sleep 1; done`

  const { status } = await shell.run(script).catch((error: unknown) => {
    if (!(error instanceof HostUnreachable)) throw error
    throw new Error(
      `${error.message} The run may have started; to find out, use: stepwatch add ${hostName}:${folder}`,
    )
  })
  if (status !== 0)
    throw new Error(
      `${folder} cannot be written on ${hostName}, so the run was not started. Check the disk and its quota.`,
    )
  return folder
}
