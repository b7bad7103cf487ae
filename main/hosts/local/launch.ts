// Prepares a run folder on this machine, and starts a detached wrapper for it.
import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdirSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { homedir, hostname, tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { setTimeout as pause } from 'node:timers/promises'
import { promisify } from 'node:util'
import { messageOf, UsageError } from '@shared/errors'
import type { Launch } from '@shared/model'
import { isOnNetworkFileSystem } from '../../catalog/database'
import {
  liveOutputVariables,
  manifestOf,
  RUN_FILES,
  type LaunchRequest,
  type Manifest,
} from '../run-folder'
import { COUNT_GPUS_MS, requireGpus, scheduleFiles } from '../schedule/schedule'
import { LIST_GPUS_SCRIPT } from '../schedule/scripts'
import { callersOpenFiles } from './caller'
import { executeLocally } from './execute'
import type { Home } from './home'
import { AS_NODE, lastingCommand, SCRIPTS, usersEnvironment } from './installation'
import { spawnClean } from './spawn-clean'
import type { WrappedRun } from './wrapper/wrap'

const GIT_TIMEOUT_MS = 2000
const POLL_MS = 10
/** Inherited variables that shape a run enough to be worth recording. */
const RECORDED_VARIABLES = [
  'CUDA_VISIBLE_DEVICES',
  'CONDA_DEFAULT_ENV',
  'VIRTUAL_ENV',
  'SLURM_JOB_ID',
]

/** Where there is a shell, the wrapper records this and more beside the command. */
async function gitState(cwd: string): Promise<Launch['git']> {
  if (process.platform !== 'win32') return null
  const git = async (...words: string[]) =>
    (
      await promisify(execFile)('git', ['--no-optional-locks', ...words], {
        cwd,
        timeout: GIT_TIMEOUT_MS,
        windowsHide: true,
      })
    ).stdout.trim()
  try {
    const [commit, changes] = await Promise.all([
      git('rev-parse', 'HEAD'),
      git('status', '--porcelain', '--untracked-files=no'),
    ])
    return { commit, dirty: changes !== '' }
  } catch {
    return null
  }
}

async function checkSchedule({ schedule, env }: LaunchRequest): Promise<void> {
  if (schedule && process.platform === 'win32')
    throw new UsageError('On Windows, a run cannot wait or be retried. Use WSL, or another host.')
  if (!schedule?.gpus) return
  const listing = await executeLocally({
    name: '/bin/sh',
    words: ['-c', LIST_GPUS_SCRIPT],
    env,
    unsetPrefixes: [],
    timeoutMs: COUNT_GPUS_MS,
  }).catch(() => null)
  if (listing) requireGpus(schedule.gpus, 'This machine', listing)
}

function createRunFolder(parent: string, manifest: Manifest, { schedule }: LaunchRequest): string {
  const folder = join(parent, manifest.id)
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  try {
    const files = { [RUN_FILES.log]: '', ...(schedule && scheduleFiles(schedule, manifest)) }
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text)
    writeFileSync(join(folder, RUN_FILES.manifest), JSON.stringify(manifest, null, 2))
    return realpathSync.native(folder)
  } catch (error) {
    rmSync(folder, { recursive: true, force: true })
    throw error
  }
}

export interface PreparedJob {
  job: WrappedRun
  manifest: Manifest
  /** Set when the run cannot be recorded in its usual place. It never keeps the command from running. */
  warning: string | null
  /** The catalog is on a network file system, where a job's node should leave it alone. */
  isOnNetwork?: boolean
}

export async function prepareJob(request: LaunchRequest, home: Home): Promise<PreparedJob> {
  const cwd = resolve(request.cwd.replace(/^~(?=$|[\\/])/, () => homedir()))
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
    throw new UsageError(`There is no folder ${cwd} to run in.`)
  await checkSchedule(request)
  const inherited = usersEnvironment()
  const telling = RECORDED_VARIABLES.flatMap((name) =>
    inherited[name] === undefined ? [] : [[name, inherited[name]]],
  )
  const recorded = { ...request, cwd, env: { ...Object.fromEntries(telling), ...request.env } }
  const manifest = manifestOf(recorded, { hostname: hostname(), git: await gitState(cwd) })

  const env: NodeJS.ProcessEnv = {
    ...liveOutputVariables(request.command),
    // Into a pipe, Python on Windows writes an old code page, and dies of a character beyond it.
    ...(process.platform === 'win32' && { PYTHONIOENCODING: 'utf-8' }),
    ...inherited,
    ...request.env,
    STEPWATCH_RUN_ID: manifest.id,
  }
  if (cwd !== process.cwd()) env.PWD = cwd
  const job: WrappedRun = {
    id: manifest.id,
    command: request.command,
    cwd,
    env,
    openFiles: callersOpenFiles(),
    home: home.folder,
    recordsCode: request.recordsCode ?? true,
    folder: null,
    schedule: request.schedule,
  }
  try {
    return {
      job: { ...job, folder: createRunFolder(home.runs, manifest, request) },
      manifest,
      warning: null,
      isOnNetwork: isOnNetworkFileSystem(home.runs),
    }
  } catch (error) {
    const problem = `${home.folder} cannot be written (${messageOf(error)}).`
    try {
      const folder = createRunFolder(join(tmpdir(), `stepwatch-${manifest.id}`), manifest, request)
      return {
        job: { ...job, folder },
        manifest,
        warning: `${problem} Training goes on; later, add the run with: stepwatch add ${folder}`,
      }
    } catch {
      // Without a folder it cannot wait, and to start it now would take GPUs that are not its own.
      if (request.schedule) throw new Error(`${problem} The run was not started.`, { cause: error })
      return { job, manifest, warning: `${problem} Training goes on, but is not recorded.` }
    }
  }
}

/** The job goes through a pipe, since its command and environment may hold secrets. */
export async function startDetached(job: WrappedRun): Promise<void> {
  const [program, ...words] = lastingCommand(SCRIPTS.wrapper)
  const wrapper = spawnClean(program!, words, {
    cwd: homedir(),
    // NODE_OPTIONS is the command's, and may name files in the command's folder.
    // If another run launches this one, its id must not make the wrapper count as one of its processes.
    env: {
      ...usersEnvironment(),
      ...AS_NODE,
      NODE_OPTIONS: undefined,
      STEPWATCH_RUN_ID: undefined,
    },
    detached: true,
    windowsHide: true,
    stdio: ['pipe', 'pipe', 'ignore'],
  })
  wrapper.stdin!.on('error', () => {}).end(JSON.stringify(job))
  const [outcome] = await Promise.race([once(wrapper.stdout!, 'data'), once(wrapper, 'close')])
  wrapper.stdout!.destroy()
  wrapper.unref()
  if (String(outcome) !== 'started\n')
    throw new Error(`The wrapper ended before it could start the command.`)
  // Its caller is about to show the run, with its commit. That is recorded when the command starts.
  const { folder, schedule } = job
  const isRunning = folder && (!schedule || existsSync(join(folder, RUN_FILES.started)))
  const code = isRunning && process.platform !== 'win32' && join(folder, RUN_FILES.code)
  const deadline = performance.now() + GIT_TIMEOUT_MS
  while (code && !existsSync(code) && performance.now() < deadline) await pause(POLL_MS)
}

export async function launchDetached(request: LaunchRequest, home: Home): Promise<string> {
  const { job, warning } = await prepareJob(request, home)
  if (job.folder === null) throw new Error(warning!.replace(/ Training goes on.*/, ''))
  await startDetached(job)
  return job.folder
}
