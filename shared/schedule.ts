// When a launched command starts, and whether it starts again.
import { plural } from './display'
import type { Schedule } from './model'

export const MAX_RETRIES = 100
/** In the arguments for a retry, it stands for the newest checkpoint. */
export const CHECKPOINT_FIELD = '{checkpoint}'

/** A run that another is to wait for. */
export interface Dependency {
  id: string
  name: string
  /** How it ended, if it has. */
  outcome: string | null
  /** Its run folder, if it was launched on the same host. */
  folder: string | null
}

export interface ScheduleRequest extends Schedule {
  after: Dependency[]
}

export function describeSchedule({ after, gpus, retries, resumeWith }: Schedule): string {
  const adding = resumeWith.length > 0 ? `, adding ${resumeWith.join(' ')}` : ''
  return [
    after.length > 0 && `after ${after.map(({ name }) => name).join(', ')}`,
    gpus > 0 && `on ${plural(gpus, 'free GPU')}`,
    retries > 0 && `up to ${plural(retries + 1, 'attempt')}${adding}`,
  ]
    .filter(Boolean)
    .join(' · ')
}

/** Those in the queue for GPUs come first, in its order. */
export const inQueueOrder = <Run extends { queuePlace?: number; addedAt: number }>(runs: Run[]) =>
  runs.toSorted(
    (a, b) => (a.queuePlace ?? Infinity) - (b.queuePlace ?? Infinity) || a.addedAt - b.addedAt,
  )
