// Turns the Hub's job object into a report. Only its id, owner and stage can be relied on.
import { z } from 'zod'
import { HUB, type JobReport } from '@shared/jobs'
import { REDACTED, type Launch } from '@shared/model'
import type { KnownJob } from '../../catalog/jobs'
import { isObject } from '../../formats/structured/json'
import { redactCommand, redactEnvironment, redactText } from '../../model/secrets/redaction'
import { factsOfFlavor } from './flavors'

export type HubJob = KnownJob<{ launch: Launch }>

/** A namespace or an id. Both become parts of addresses and of paths. */
export const NAME = /^\w[\w.-]{0,99}$/
/** A longer variable is a payload, such as an encoded script, whose secrets cannot be seen. */
const LONGEST_VARIABLE = 1000

const text = z.string().nullable().catch(null)
const words = z.array(z.coerce.string()).catch([])
const table = z.record(z.string(), z.coerce.string()).catch({})
const count = z.number().positive().nullable().catch(null)
const time = text.transform((stamp) => Date.parse(stamp ?? '') || null)

const wireJob = z.object({
  id: z.string().regex(NAME),
  owner: z.object({ name: z.string().regex(NAME) }),
  status: z.object({ stage: z.string(), message: text, cancelReason: text }),
  createdAt: time,
  startedAt: time,
  finishedAt: time,
  flavor: text,
  dockerImage: text,
  spaceId: text,
  command: words,
  arguments: words,
  environment: table,
  labels: table,
  secrets: z.unknown().optional(),
  timeout: count,
  // Its name in a request, which a mirror may echo.
  timeoutSeconds: count,
})
export type WireJob = z.infer<typeof wireJob>

export const parseJob = (value: unknown): WireJob | null => wireJob.safeParse(value).data ?? null

export const idOf = (job: WireJob): string => `${job.owner.name}/${job.id}`

type JobEnd = Pick<JobReport, 'runState' | 'ending' | 'reason' | 'exitStatus' | 'cancelledByOthers'>

const CANCEL_REASONS = new Map([
  ['NO_CREDITS', 'the account has no credits left'],
  ['NO_SUBSCRIPTION', 'the account has no subscription'],
  ['RESOURCE_GROUP_LIMIT', 'its resource group reached its limit'],
])

/** A cancel by the job's owner has no reason. */
function cancelledByHub(code: string): Pick<JobEnd, 'reason' | 'cancelledByOthers'> {
  const why = CANCEL_REASONS.get(code) ?? redactText(code)
  return { reason: `Hugging Face cancelled the job: ${why}`, cancelledByOthers: true }
}

export function outcomeOf({ status, finishedAt }: WireJob): JobEnd {
  const reason = status.message ? redactText(status.message) : null
  const code = /exit code:? (\d+)/i.exec(reason ?? '')?.[1]
  const plain = { ending: null, reason, exitStatus: code ? Number(code) : null }
  const isTimedOut = /job time(d )?out|deadline ?exceeded|^time(d )?out|time limit/i.test(
    reason ?? '',
  )
  const byHub = status.cancelReason ? cancelledByHub(status.cancelReason) : {}
  switch (status.stage) {
    case 'SCHEDULING':
    case 'PAUSED':
      return { ...plain, runState: 'queued' }
    case 'COMPLETED':
      return { ...plain, runState: 'succeeded', exitStatus: 0 }
    case 'ERROR':
      if (/OOMKilled/i.test(reason ?? ''))
        return { ...plain, runState: 'failed', ending: 'host_oom' }
      return { ...plain, ...byHub, runState: 'failed', ending: isTimedOut ? 'time_limit' : null }
    case 'CANCELED':
    case 'STOPPED':
    case 'DELETED':
      if (isTimedOut) return { ...plain, runState: 'failed', ending: 'time_limit' }
      return { ...plain, ...byHub, runState: 'cancelled', ending: 'cancelled' }
    case 'RUNNING':
    case 'UPDATING':
      return { ...plain, runState: 'running' }
    default:
      // A stage that is new to us proves no end, so the job is followed until it has an end time.
      return { ...plain, runState: finishedAt === null ? 'running' : 'unknown' }
  }
}

function launchOf(job: WireJob): Launch {
  const { secrets } = job
  const secretNames = isObject(secrets) ? Object.keys(secrets) : words.parse(secrets)
  const variables = Object.entries(job.environment).map(([name, value]): [string, string] => [
    name,
    secretNames.includes(name) || value.length > LONGEST_VARIABLE ? REDACTED : value,
  ])
  return {
    command: redactCommand([...job.command, ...job.arguments]),
    cwd: '',
    hostname: 'Hugging Face',
    env: redactEnvironment(Object.fromEntries(variables)),
    git: null,
  }
}

/** Its label `name`, or else its script or its image. */
function nameOf({ labels, dockerImage, spaceId }: WireJob, command: string[]): string {
  const script = command.map((word) => /([\w.-]{1,80})\.(?:py|sh)\b/.exec(word)?.[1]).find(Boolean)
  const image = (dockerImage ?? spaceId)
    ?.split('/')
    .at(-1)
    ?.replace(/[:@].*/, '')
  return redactText(labels.name || script || image || 'job')
}

export function describeJob(job: WireJob, endpoint: string, hardware: unknown[]): HubJob {
  const id = idOf(job)
  const launch = launchOf(job)
  return {
    id,
    name: nameOf(job, launch.command),
    state: job.status.stage,
    ...outcomeOf(job),
    submittedAt: job.createdAt,
    expectedStart: null,
    startedAt: job.startedAt,
    endedAt: job.finishedAt,
    limitSeconds: job.timeout ?? job.timeoutSeconds,
    nodes: job.flavor,
    restarts: 0,
    facts: job.flavor ? factsOfFlavor(job.flavor, hardware) : {},
    url: `${endpoint}/jobs/${id}`,
    locator: { kind: 'hf', host: HUB, path: id },
    details: { launch },
  }
}

/** False for a job that was found under another HF_ENDPOINT. */
export const isAt = (endpoint: string, { id, url }: JobReport): boolean =>
  url === `${endpoint}/jobs/${id}`
