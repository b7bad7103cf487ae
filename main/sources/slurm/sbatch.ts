// Submits a batch script. Each submission has a folder on the login host, which holds its outcome.
import { setTimeout as pause } from 'node:timers/promises'
import { UsageError } from '@shared/errors'
import { parseEnvironment, parseGit } from '../../formats/code/code-record'
import { alertFiles } from '../../hosts/alerts/alert-folder'
import { CODE_FUNCTIONS, diffBytes } from '../../hosts/code/scripts'
import { NOT_FOUND_STATUS, readSmallFile, type Host } from '../../hosts/host'
import { RUN_FILES } from '../../hosts/run-folder'
import { SubmissionRefused, type Submitted, type Submitting } from '../jobs/scheduler'
import { failureOf } from './commands'
import script from './submit.sh?raw'

const TIMEOUT_MS = 60_000
/** sbatch itself tries a busy controller for some minutes. */
const ANSWER = { timeoutMs: 180_000, firstPauseMs: 30, longestPauseMs: 1000 }
/** After this long, the shell that called sbatch has died with its host. */
const LOST_MS = 3_600_000
const MAX_CODE_BYTES = 2 * 1024 ** 2
/** With these, sbatch does not answer with a job's id. */
const UNFIT_OPTION = /^(-W|--wait|-Q|--quiet|--wrap(=.*)?)$/
const DEPENDENCY_OPTION = /^(-d|--dependency)/

const folderOf = async (host: Host, id: string) =>
  host.paths.join(await host.dataFolder(), 'submissions', id)

/** Of two options that disagree, the later one counts. */
function wordsOf({
  options,
  after,
  continues,
  script: path,
  scriptArguments,
}: Submitting): string[] {
  const unfit = options.find((option) => UNFIT_OPTION.test(option))
  if (unfit) throw new UsageError(`With ${unfit}, Stepwatch could not follow the job.`)
  if (after.length > 0 && options.some((option) => DEPENDENCY_OPTION.test(option)))
    throw new UsageError('Give runs to wait for, or a --dependency for sbatch, but not both.')
  const task = continues?.split('_')[1]
  return [
    ...options,
    // Otherwise a job whose dependency has failed would wait for ever.
    ...(after.length > 0
      ? [`--dependency=afterok:${after.join(':')}`, '--kill-on-invalid-dep=yes']
      : []),
    ...(task === undefined ? [] : [`--array=${task}`]),
    path.replace(/^(?=-)/, './'),
    ...scriptArguments,
  ]
}

/** Null while there is no outcome. */
export async function outcomeOfSubmission(host: Host, id: string): Promise<Submitted | null> {
  const folder = await folderOf(host, id)
  const path = (name: string) => host.paths.join(folder, name)
  const result = await readSmallFile(host, path('result'))
  if (!result) {
    const sent = await host.stat(path('sent'))
    if (!sent || Date.now() - sent.modifiedAt < LOST_MS) return null
    throw new SubmissionRefused('sbatch never answered. Look at your jobs before you submit again.')
  }
  const [status, job] = result.trim().split(' ')
  const notes = ((await readSmallFile(host, path('err'))) ?? '').trim()
  if (Number(status) === NOT_FOUND_STATUS)
    throw new SubmissionRefused(
      failureOf(host, 'sbatch', { status: NOT_FOUND_STATUS, stdout: '', stderr: '' }).message,
    )
  if (!job) throw new SubmissionRefused(notes || `sbatch gave no job id, and status ${status}.`)
  const git = await readSmallFile(host, path(RUN_FILES.code), 0, MAX_CODE_BYTES)
  return {
    job,
    notes,
    code: { git: parseGit(git ?? ''), environment: parseEnvironment('') },
    alertFolder: (await host.stat(path(RUN_FILES.alerts))) ? path(RUN_FILES.alerts) : undefined,
  }
}

/** It can be repeated: only the first call for an id reaches sbatch. */
export async function submit(host: Host, submitting: Submitting): Promise<Submitted> {
  const { id, cwd, alerts, recordsCode } = submitting
  const { join } = host.paths
  // sbatch does not know `~`.
  const path = submitting.script.startsWith('~/')
    ? join(await host.resolve('~'), submitting.script.slice(2))
    : submitting.script
  const words = wordsOf({ ...submitting, script: path })
  const folder = await folderOf(host, id)
  if (!(await host.stat(join(folder, 'sent')))) {
    await host.writeFolder(folder, { out: '' })
    if (alerts) await host.writeFolder(join(folder, RUN_FILES.alerts), alertFiles(alerts))
    const settings = [folder, diffBytes(recordsCode), cwd, alerts?.silenceSeconds ?? ''].map(String)
    await host.execute({
      name: 'sh',
      words: ['-c', `${CODE_FUNCTIONS}\n${script}`, 'stepwatch-submit', ...settings, ...words],
      env: {},
      unsetPrefixes: [],
      timeoutMs: TIMEOUT_MS,
    })
  }
  const deadline = performance.now() + ANSWER.timeoutMs
  for (let pauseMs = ANSWER.firstPauseMs; performance.now() < deadline; pauseMs *= 1.5) {
    const outcome = await outcomeOfSubmission(host, id)
    if (outcome) return outcome
    await pause(Math.min(pauseMs, ANSWER.longestPauseMs))
  }
  throw new Error(`sbatch has not answered within ${ANSWER.timeoutMs / 1000} s.`)
}
