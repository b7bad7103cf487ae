// `stepwatch submit` and `stepwatch resubmit`.
import { resolve } from 'node:path'
import type { Payload } from '@shared/contract'
import { plural } from '@shared/display'
import { UsageError } from '@shared/errors'
import { LOCAL, REDACTED, type FactValues } from '@shared/model'
import { currentRun, WITH_WARNINGS, withMonitor, type Ask } from './client'
import { harmless, print, printJson, warn } from './terminal'

interface SubmitOptions {
  name?: string
  tag?: string[]
  project?: string
  fact?: FactValues
  cwd?: string
  arg?: string[]
  resume?: string
  after?: string[]
  code?: boolean
  json?: boolean
}

async function submit(ask: Ask, request: Payload<'jobs.submit'>, json = false): Promise<number> {
  const { job, runs, notes } = await ask('jobs.submit', request)
  if (notes) warn(notes)
  const [{ id, name }] = runs as [(typeof runs)[number]]
  if (json) printJson(await Promise.all(runs.map((run) => ask('runs.get', { run: run.id }))))
  else if (runs.length > 1)
    print(
      `Submitted job ${job}, with ${plural(runs.length, 'task')}. See them with: stepwatch jobs ${request.host}`,
    )
  else print(`Submitted ${harmless(name)} as job ${job}. Follow it with: stepwatch wait ${id}`)
  return 0
}

export function submitCommand(
  target: string,
  script: string,
  words: string[],
  options: SubmitOptions,
): Promise<number> {
  if (words.length > 0 && !words[0]!.startsWith('-'))
    throw new UsageError(
      `sbatch has no option "${words[0]}". Give the script's arguments with --arg.`,
    )
  const host = target.replace(/^slurm:/, '')
  const { name, project, resume, after } = options
  const request = {
    host,
    script,
    name,
    project,
    resume,
    after,
    options: words,
    scriptArguments: options.arg,
    cwd: host === LOCAL ? resolve(options.cwd ?? '') : options.cwd,
    tags: options.tag?.filter(Boolean),
    facts: options.fact,
    recordsCode: options.code && !process.env.STEPWATCH_NO_CODE,
  }
  return withMonitor((ask) => submit(ask, request, options.json), WITH_WARNINGS)
}

export function resubmitCommand(
  reference: string,
  words: string[],
  { json }: SubmitOptions,
): Promise<number> {
  return withMonitor(async (ask) => {
    const { id, name, host, job, submission } = await currentRun(ask, reference)
    const inFull = `stepwatch submit --resume ${id} ${host} SCRIPT`
    if (!job)
      throw new UsageError(`${name} is no job. Continue it with: stepwatch run --resume ${id}`)
    if (!submission)
      throw new UsageError(`Stepwatch did not submit ${name}, so name its script: ${inFull}`)
    if (
      [...submission.options, ...submission.scriptArguments].some((word) => word.includes(REDACTED))
    )
      throw new UsageError(`Secrets are not stored. Give its options again: ${inFull}`)
    const change = await ask('runs.codeChange', { run: id })
    if (change) warn(change)
    const options = [...submission.options, ...words]
    const recordsCode = !process.env.STEPWATCH_NO_CODE
    return submit(ask, { ...submission, host, options, resume: id, recordsCode }, json)
  }, WITH_WARNINGS)
}
