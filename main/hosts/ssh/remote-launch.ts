import { posix } from 'node:path'
import { UsageError } from '@shared/errors'
import { CODE_FUNCTIONS, diffBytes } from '../code/scripts'
import { SAMPLING_FUNCTIONS } from '../gpu/scripts'
import { HostUnreachable } from '../host'
import { liveOutputVariables, manifestOf, RUN_FILES, type LaunchRequest } from '../run-folder'
import wrapper from './scripts/wrapper.sh?raw'
import type { Session } from './session'
import { quote } from './shell'

const WRAPPER_FILE = 'wrapper.sh'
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

function exports(request: LaunchRequest, runId: string): string {
  const badName = Object.keys(request.env).find((name) => !/^[A-Za-z_]\w*$/.test(name))
  if (badName !== undefined)
    throw new UsageError(`"${badName}" is not the name of an environment variable.`)
  const defaults = Object.entries({ ...liveOutputVariables(request.command), COLUMNS })
  const fixed = Object.entries({
    ...request.env,
    STEPWATCH_RUN_ID: runId,
    ...setupVariables(request.setup),
    STEPWATCH_COMMAND: request.command.map(quote).join(' '),
  })
  return [
    ...defaults.map(([name, value]) => `export ${name}="\${${name}-${value}}"`),
    ...fixed.map(([name, value]) => `export ${name}=${quote(value)}`),
  ].join('\n')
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

  const manifest = manifestOf({ ...request, cwd }, { hostname: about.hostname, git: null })
  manifest.startedAt += clock.aheadMs
  const folder = posix.join(about.folder, 'runs', manifest.id)
  const file = (name: string) => quote(posix.join(folder, name))
  const script = `(
    (umask 077 && mkdir -p ${quote(folder)}) && : >${file(RUN_FILES.log)} &&
      printf %s ${quote(`${SAMPLING_FUNCTIONS}\n${CODE_FUNCTIONS}\n${wrapper}`)} >${file(WRAPPER_FILE)} &&
      printf %s ${quote(JSON.stringify(manifest, null, 2))} >${file(RUN_FILES.manifest)} && cd ${quote(cwd)} || exit
    detach=$(command -v setsid || command -v nohup)
    interpreter=$(command -v sh)
    ${exports(request, manifest.id)}
    "$detach" "$interpreter" ${file(WRAPPER_FILE)} ${quote(folder)} ${diffBytes(request.recordsCode ?? true)} >/dev/null 2>&1 &
  ) && for _ in 1 2 3 4 5 6 7 8 9 10; do [ -e ${file(RUN_FILES.code)} ] || sleep 0.1 || sleep 1; done`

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
