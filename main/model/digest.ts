// Everything that reading a stream has shown, other than points. It is stored as JSON.
import type { Ending, FactValues, Phase, RunState, Setting, Value } from '@shared/model'

/** How the counters of a stream's points add up to a global step. Later lines may revise it. */
export interface Clock {
  /**
   * - `continuous`: a point's index runs on through the epochs, and is the step.
   * - `perEpoch`: the index restarts each epoch.
   * - `epochs`: there is no counter finer than the epoch, so epochs serve as steps.
   * - `fractional`: epochs have decimals, and the step follows from them.
   */
  kind: 'continuous' | 'perEpoch' | 'epochs' | 'fractional'
  stepsPerEpoch: number | null
  /** 0 or 1, as the trainer counts. */
  firstEpoch: number
  /** Added to a derived step, for trainers whose own records count from 0. */
  stepShift: number
  /** The mean distance between two logged points, which undoes the rounding of fractional epochs. */
  epochsPerDict: number | null
  /** One unit of the last decimal that fractional epochs are printed with. */
  epochPrecision: number
  /** Training was seen from its beginning, so whatever came before the first step is at step 0. */
  sawStart: boolean
}

/** What `03/04/30` names first. */
export type DateOrder = 'monthFirst' | 'dayFirst' | 'yearFirst'

export interface Position {
  step: number | null
  epoch: number | null
  index: number | null
}

/** The first point of an attempt after the first. */
export interface Restart extends Position {
  time: number | null
  /** The steps in an epoch of the attempt before it, where the trainer printed them. */
  earlierEpochLength?: number
}

export interface StreamProgress extends Position {
  totalSteps: number | null
  totalEpochs: number | null
  epochIsDone: boolean
  /** The trainer printed a metric for step 0. */
  countsFromZero: boolean
  /** When this position was reached. */
  time: number | null
  /** An earlier position and its time, from which the speed follows. */
  since: (Position & { time: number }) | null
}

export interface Evidence {
  ending: Ending
  cause: string
  lines: string[]
  offset: number
  /** Higher explains lower: 3 is a cause, 2 a symptom, 1 only the bearer of the news. */
  weight: number
}

/** What a trainer's own status file says. */
export interface Claim {
  state: RunState
  phase: string | null
  error: string | null
  ending: Ending | null
  exitStatus: number | null
  pid: number | null
}

export const claimOfState = (state: RunState): Claim => ({
  state,
  phase: null,
  error: null,
  ending: null,
  exitStatus: null,
  pid: null,
})

/** What a stream's stamps without a time zone have shown. Times are as the points have them. */
export interface ZonelessStamps {
  first: number
  last: number
  /** The last, or a later time that a bar's clock has counted from it. */
  reached: number
  /** Where the last is printed, and whether its line is the stream's last. */
  offset: number
  isAtEnd: boolean
  /** The last, before any correction. */
  printed: number
  /** Where they last jumped by enough for a change of zone. */
  jump: { offset: number; to: number; ms: number } | null
  /** Where they went back by as much and stayed there, after all corrections. */
  setbacks?: { offset: number; ms: number }[]
  /** What is taken off them for the changes of daylight saving so far. */
  daylightMs: number
}

/** The time zone of a stream's stamps, as the file's own clock has shown it. */
export interface Zone {
  /** From each offset on, the stamps are this far ahead of our zone. A guess only keeps them in order. */
  shifts: { from: number; aheadMs: number; isGuess?: boolean }[]
  /** The stream's length when its stamps were last seen to agree with the file's clock. */
  confirmedAt: number | null
}

/** A checkpoint that a stream names, with the position that training had then. */
export interface NamedCheckpoint extends Position {
  /** As printed, so perhaps relative. */
  path: string
  /** The stream calls it the best so far. */
  isBest?: boolean
}

/** What a tracker's store calls a run. */
export interface StoreLabels {
  name?: string
  project?: string
  notes?: string
  tags?: string[]
}

export interface Digest {
  labels?: StoreLabels
  /** Where a store keeps the run's pictures, relative to the stream's folder. The first that exists counts. */
  pictureFolders?: string[]
  /** The files in that folder that are tables. Set once the run has ended. */
  tableFiles?: string[]
  /** Each path once, the last named last. */
  checkpoints?: NamedCheckpoint[]
  /** The metric by which its trainer ranks them. */
  monitored?: string
  /** The paths that it says it writes to. */
  paths?: string[]
  /** Lightning's `v_num`, which names its logger's folder. */
  loggerVersion?: string
  /** The keys that a progress bar showed between steps, whenever it happened to be drawn. */
  barKeys?: string[]
  /** Of a stream of samples: why GPU readings are missing. */
  gpuNote?: string
  clock: Clock
  progress: StreamProgress
  restarts: Restart[]
  phase: Phase | null
  settings: Record<string, Setting>
  facts: FactValues
  results: Record<string, Value>
  /** The first cause of a failure that training has not moved past. */
  failure: Evidence | null
  /** The last failure that training did move past. It explains a bad exit status all the same. */
  outlived: Evidence | null
  completion: Evidence | null
  claim: Claim | null
  links: { tracker: string; url: string }[]
  warnings: Record<string, string>
  firstTime: number | null
  lastTime: number | null
  usesArrivalTime: boolean
  /** It has points from before its first time. */
  beganUntimed?: boolean
  /** It has said that it resumes, and has no point since. */
  awaitsRestart?: boolean
  /** The times at which it failed before its first point. */
  failedStarts?: number[]
  /** A line suggests that it trains without a GPU. */
  hintsAtCpu?: boolean
  stamps?: ZonelessStamps
  /** The keys that the user asked for, by a correction or a pattern. */
  taught?: string[]
  /** Set where its dates could be read in another. */
  dateOrder?: DateOrder
  /** Later lines have changed how earlier ones are understood, so it must be read again. */
  isOutdated?: boolean
  /** The longest stretches of time without a line, the longest first. */
  silences?: [from: number, to: number][]
}

export function emptyDigest(): Digest {
  return {
    clock: {
      kind: 'continuous',
      stepsPerEpoch: null,
      firstEpoch: 1,
      stepShift: 0,
      epochsPerDict: null,
      epochPrecision: 0.01,
      sawStart: false,
    },
    progress: {
      step: null,
      epoch: null,
      index: null,
      totalSteps: null,
      totalEpochs: null,
      epochIsDone: false,
      countsFromZero: false,
      time: null,
      since: null,
    },
    restarts: [],
    phase: null,
    settings: {},
    facts: {},
    results: {},
    failure: null,
    outlived: null,
    completion: null,
    claim: null,
    links: [],
    warnings: {},
    firstTime: null,
    lastTime: null,
    usesArrivalTime: false,
  }
}
