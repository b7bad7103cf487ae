// A launched run is a folder that the wrapper writes and a follower reads. docs/data.md describes it.
import { randomBytes } from 'node:crypto'
import type { Condition } from '@shared/findings'
import type { FactValues, Launch } from '@shared/model'
import type { ScheduleRequest } from '@shared/schedule'
import type { ProcessIdentity } from '../model/process-identity'
import { redactCommand, redactEnvironment, redactText } from '../model/secrets/redaction'

export const RUN_FOLDER_VERSION = 1

export const RUN_FILES = {
  manifest: 'run.json',
  processes: 'processes.json',
  log: 'output.log',
  marks: 'marks',
  samples: 'samples.jsonl',
  activity: 'activity',
  code: 'code.txt',
  environment: 'environment.txt',
  exit: 'exit.json',
  stop: 'stop.request',
  /** Empty, so that a full disk takes it. It is there once some output could not be written. */
  dropped: 'dropped',
  stopReason: 'stop.reason',
  stopRules: 'stop.rules',
  scheduleScript: 'schedule.sh',
  events: 'events',
  started: 'started',
  after: 'after',
  places: 'places',
  queue: 'queue',
  ticket: 'ticket',
  alerts: 'alerts',
} as const

/** Each attempt has a log of its own, counted from 1. */
export const filesOfAttempt = (attempt: number): { log: string; marks: string } =>
  attempt === 1 ? RUN_FILES : { log: `output.${attempt}.log`, marks: `marks.${attempt}` }

/** What a host needs to send alerts by itself. */
export interface HostAlerts {
  /** By name. They hold the webhooks' URLs. */
  files: Record<string, string>
  silenceSeconds: number
}

export interface LaunchRequest {
  command: string[]
  cwd: string
  /** A line for the user's shell that must succeed first. Only remote hosts take one. */
  setup?: string
  /** Added to the environment that the command inherits. */
  env: Record<string, string>
  name: string | undefined
  tags: string[]
  facts: FactValues
  project?: string
  /** The id of the run that it continues. */
  resumes?: string
  /** Files and folders that it writes to. A relative one is under `cwd`. */
  watch?: string[]
  /** Unless this is false, the diff, the packages and the variables are recorded. */
  recordsCode?: boolean
  schedule?: ScheduleRequest
  /** Each becomes a rule that stops this run. */
  stopOn?: Condition[]
  /** Only remote hosts take these two. The first is the text of `stop.rules`. */
  stopRules?: string
  alertsFor?(run: Pick<Manifest, 'id' | 'name'>): HostAlerts
}

export interface Manifest
  extends Launch, Pick<LaunchRequest, 'project' | 'resumes' | 'watch' | 'stopOn'> {
  stepwatch: number
  id: string
  name: string
  tags: string[]
  facts: FactValues
  startedAt: number
  /** Its host sends alerts about it. */
  sendsAlerts?: boolean
}

export interface Processes {
  wrapper: ProcessIdentity
  child: ProcessIdentity | null
}

export interface Exit {
  status: number
  signal: string | null
  time: number | null
  /** Why the command could not be started. */
  problem: string | null
  /** Output that could not be written to the log. Null if some was lost, but not counted. */
  lostBytes: number | null
}

export const newRunId = (): string => randomBytes(5).toString('hex')

/** The script or module that the command runs, or else its program. */
export function nameOf(command: string[]): string {
  const words = command.flatMap((word) => word.split(/\s+/))
  const script = words.find((word) => /^[^-=][^=]*\.(py|[cm]?[jt]s|sh|R|jl|lua)$/.test(word))
  const module = words.includes('-m') ? words[words.indexOf('-m') + 1] : undefined
  return script
    ? script
        .split(/[\\/]/)
        .at(-1)!
        .replace(/\.\w+$/, '')
    : (module ?? words[0]!.split(/[\\/]/).at(-1)!) || 'run'
}

export function manifestOf(
  request: LaunchRequest,
  where: Pick<Launch, 'hostname' | 'git'>,
): Manifest {
  const command = redactCommand(request.command)
  const schedule = request.schedule && {
    ...request.schedule,
    after: request.schedule.after.map(({ id, name }) => ({ id, name })),
    resumeWith: redactCommand(request.schedule.resumeWith),
  }
  return {
    stepwatch: RUN_FOLDER_VERSION,
    id: newRunId(),
    name: request.name?.trim() || nameOf(command),
    tags: request.tags,
    facts: request.facts,
    project: request.project?.trim() || undefined,
    resumes: request.resumes,
    watch: request.watch,
    schedule,
    stopOn: request.stopOn,
    sendsAlerts: request.alertsFor && true,
    startedAt: Date.now(),
    command,
    cwd: request.cwd,
    setup: request.setup ? redactText(request.setup) : undefined,
    env: redactEnvironment(request.env),
    ...where,
  }
}

/** Set for the command unless the user has: they make Python and Rich print as they go. */
export function liveOutputVariables(command: string[]): Record<string, string> {
  const variables = { PYTHONUNBUFFERED: '1', TTY_COMPATIBLE: '1', TTY_INTERACTIVE: '1' }
  // Rich before version 14 knows only FORCE_COLOR. Left empty, it means nothing to Python's other
  // libraries, but it would make Node print colours.
  const runsPython = command.some((word) =>
    /\bpython[\d.]*\b|\.py\b|\b(torchrun|accelerate|deepspeed)\b/.test(word),
  )
  return runsPython ? { ...variables, FORCE_COLOR: '' } : variables
}
