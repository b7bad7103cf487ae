// What the API returns. Everything here survives JSON: times are milliseconds since 1970, unknown
// is null, and a value that is not finite is a string.

import type { MediaSummary } from './media'
import type { FigureId } from './efficiency'
import type { Submission } from './submission'
import type { Checkpoint, Regrouping, RunFile } from './run-files'
import type { NonFinite, Value } from './value'

export type { NonFinite, Value }
export type Setting = string | number | boolean | null

export type RunState =
  'queued' | 'starting' | 'running' | 'succeeded' | 'failed' | 'cancelled' | 'unknown'

export type Ending =
  | 'completed'
  | 'cuda_oom'
  | 'host_oom'
  | 'time_limit'
  | 'preempted'
  | 'cancelled'
  | 'nccl'
  | 'exception'
  | 'nan'
  | 'disk_full'
  | 'killed'
  | 'node_failure'
  | 'unknown'

export const ROLES = [
  'train_loss',
  'eval_loss',
  'reward',
  'accuracy',
  'grad_norm',
  'lr',
  'tokens_per_s',
  'step_time',
  'mfu',
  'other',
] as const
export type Role = (typeof ROLES)[number]

export type Split = 'train' | 'eval' | 'test'

/** `point` counts a series' own points, for logs that print no position at all. */
export const PLAIN_AXES = ['step', 'epoch', 'time', 'tokens', 'flops', 'point'] as const
export type Axis = (typeof PLAIN_AXES)[number] | `series:${string}`
/** On a logarithmic axis, x is the power of ten. */
export type DrawnAxis = Axis | `log:${Axis}`

export const FACT_KEYS = [
  'params',
  'tokens_per_step',
  'flops_per_token',
  'layers',
  'heads',
  'head_dim',
  'seq_len',
  'gpus',
  'gpu',
  'precision',
  'peak_flops',
  'price_per_gpu_hour',
] as const
export type FactKey = (typeof FACT_KEYS)[number]
export type FactValues = Partial<Record<FactKey, number | string>>

export interface Fact {
  value: number | string
  source: 'user' | 'config' | 'log' | 'scheduler' | 'samples' | 'default'
  /** The setting that it was read from. */
  detail?: string
}

/** Work that is not a training step, such as loading shards or evaluating. */
export interface Phase {
  text: string
  done: number | null
  total: number | null
  speed: string | null
  secondsLeft: number | null
}

/** Why a number from a log is kept, but not charted until the user asks. */
export type Clutter = 'constant' | 'counter' | 'record' | 'duplicate' | 'single'

export interface SeriesSummary {
  key: string
  /** The key without its split, which training and evaluation curves of one chart share. */
  metric: string
  role: Role
  split: Split | null
  rank: number | null
  /** Set on the mean of so many ranks. */
  meanOf?: number
  /** Set on a named expression. */
  formula?: string
  unit: string | null
  hidden: boolean
  /** Set where it is hidden unasked. */
  hiddenAs?: Clutter
  count: number
  first: Value
  last: Value
  min: number | null
  max: number | null
  /** For a series with one point per epoch, the four steps below are epochs. */
  byEpoch: boolean
  firstStep: number | null
  lastStep: number | null
  minStep: number | null
  maxStep: number | null
}

/** A run's state and progress. It is computed again whenever the run changes. */
export interface RunStatus {
  state: RunState
  ending: Ending | null
  cause: string | null
  exitStatus: number | null
  phase: Phase | null
  step: number | null
  totalSteps: number | null
  /** Counted from 1, whatever the trainer counts from. */
  epoch: number | null
  totalEpochs: number | null
  /** The share of training that is done, from 0 to 1. */
  progress: number | null
  attempts: number
  startedAt: number | null
  updatedAt: number | null
  endedAt: number | null
  elapsedSeconds: number | null
  secondsLeft: number | null
  /** The share of the source that has been read, while a backlog is being imported. */
  importing: number | null
  canStop: boolean
  stopping: boolean
  /** Its place in its host's queue for GPUs, counted from 1. */
  queuePlace?: number
  /** The run's host cannot be reached, so everything else is as last seen. */
  offline: boolean
  /** The leading series of each role. */
  headline: SeriesSummary[]
}

export interface RunSummary extends RunStatus {
  id: string
  name: string
  host: string
  /** `key` tells the runs of a store apart, which share its path. */
  source: { kind: string; path: string; key?: string }
  /** Its repository's name, its folder's, or what the user says. */
  project: string | null
  /** What tells it from other runs of its name, such as `lr=0.002`. Only lists have it. */
  label?: string
  tags: string[]
  notes: string
  archived: boolean
  /** An index into the palette. */
  color: number
  addedAt: number
  /** Grows with every change to any run. */
  revision: number
}

/** For this long, a deleted run can be restored. */
export const TRASH_DAYS = 30

export interface TrashedRun extends RunSummary {
  deletedAt: number
}

/** Replaces a secret. */
export const REDACTED = '[redacted]'

/** The name of the machine that Stepwatch runs on. */
export const LOCAL = 'local'

export interface Schedule {
  /** The runs that must succeed first. */
  after: { id: string; name: string }[]
  /** How many free GPUs it waits for. With 0 it joins no queue. */
  gpus: number
  /** How many attempts may follow the first. */
  retries: number
  /** The words that are added from the second attempt on. */
  resumeWith: string[]
}

export interface Launch {
  command: string[]
  cwd: string
  /** A line that ran first, such as `conda activate x`. */
  setup?: string
  hostname: string
  env: Record<string, string>
  git: { commit: string; dirty: boolean } | null
  schedule?: Schedule
}

/** A byte of one of a run's logs. */
export interface LogPlace {
  log: number
  offset: number
}

export interface LogInfo {
  id: number
  name: string
  bytes: number
}

export interface JobInfo {
  id: string
  /** As the scheduler names it. */
  state: string
  nodes: string | null
  limitSeconds: number | null
  /** By how many seconds training is expected to overrun that limit. */
  overrunSeconds: number | null
}

export interface AttemptInfo {
  firstStep: number | null
  lastStep: number | null
  /** The name of the run that it was before a join. */
  joinedFrom: string | null
}

export interface RunOverview extends RunSummary {
  attemptList: AttemptInfo[]
  job: JobInfo | null
  series: SeriesSummary[]
  /** CPU, memory, disk and GPUs of the process tree. */
  system: SeriesSummary[]
  /** Why GPU samples, or some of their readings, are missing. */
  gpuNote: string | null
  axes: Axis[]
  /** Some times are when Stepwatch saw a line, not when it was printed. */
  timeIsApproximate: boolean
  settings: Record<string, Setting>
  facts: Partial<Record<FactKey, Fact>>
  results: Record<string, Value>
  launch: Launch | null
  /** The log lines that show the ending. */
  evidence: { lines: string[]; place: LogPlace | null } | null
  links: { tracker: string; url: string }[]
  /** What could not be read, in words. */
  warnings: string[]
  logs: LogInfo[]
  files: string[]
  regrouping: Regrouping | null
  /** The ids of the jobs that its command started, if it started several. */
  jobs: string[]
}

/** An overview, with what takes a closer look at the run. */
export interface RunDetail extends RunOverview {
  /** Its files, with what came from each. */
  fileList: RunFile[]
  /** Written near it while it ran, with nothing to show that it wrote them. */
  candidateFiles: string[]
  /** In the order of their steps. */
  checkpoints: Checkpoint[]
  /** The commands of the attempts before its last launch, and whether their code was another. */
  earlierLaunches: { command: string[]; commit: string | null; hasOtherCode: boolean }[]
  media: MediaSummary[]
  /** In bytes. */
  mediaBudget: number
  /** Say which media are left out, and why. */
  mediaNotes: string[]
  /** Whether `runs.code` has anything to show. */
  hasCode: boolean
  /** What the wrapper says went wrong, which the log cannot show. */
  wrapperProblem: string | null
  /** What became of its attempts, if it was to be retried. */
  retryNotes: string[]
  /** Set for a job that Stepwatch submitted. */
  submission: Submission | null
  /** `runs.efficiency` has each figure's formula and inputs. */
  efficiency: Record<FigureId, number | null> & { cautions: string[] }
  findings: Finding[]
}

/** One episode of trouble in a run. */
export interface Finding {
  /** Stable while the run goes on. */
  id: string
  kind: string
  step: number | null
  /** One sentence, with the numbers that show it. */
  text: string
  /** The series in which it shows. */
  key: string | null
  place: LogPlace | null
  /** Set if a resume has replaced the steps in which it shows. */
  isReplaced?: true
}

/** One unbroken line of a chart, reduced to the first, last, lowest and highest point per column. */
export interface Trace {
  attempt: number
  superseded: boolean
  /** The log that `offset` points into, if the points came from one. */
  log: number | null
  x: number[]
  y: number[]
  offset: number[]
  /** The mean of all points in each column, from which the smoothed line is made. */
  means: { x: number[]; y: number[]; count: number[] }
  nonFinite: { x: number; value: NonFinite; offset: number }[]
}

export interface Curve {
  run: string
  key: string
  traces: Trace[]
  restarts: { x: number; label: string }[]
}

export interface LogPage {
  from: number
  rows: string[]
  total: number
  /** False while the log's last row may still grow or be redrawn. */
  isLastRowFinal: boolean
}

/** A user's rule for reading a number from a log. See `shared/patterns.ts`. */
export interface Pattern {
  name: string
  template: string
}

export const isLive = (state: RunState): boolean =>
  state === 'queued' || state === 'starting' || state === 'running'

export const toValue = (value: number): Value =>
  Number.isFinite(value) ? value : (String(value) as NonFinite)

export const DEFAULT_GRACE_SECONDS = 120
