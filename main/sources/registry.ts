// Every kind of source. A new one is a folder beside these, and a line here.
import { UsageError } from '@shared/errors'
import { file, folder } from './files/types'
import { huggingFace } from './huggingface/type'
import { launched } from './launched/type'
import { slurm } from './slurm/type'
import type { JobReference, SchedulerType, SourceType } from './source-type'
import { stored } from './stored/type'
import { sweepJob } from './sweep/type'

/** The first that accepts a scheduler's name has it, so fixed names come before hosts' names. */
const SCHEDULER_TYPES: SchedulerType[] = [huggingFace, slurm]
const SOURCE_TYPES: SourceType[] = [launched, sweepJob, file, folder, stored, ...SCHEDULER_TYPES]

/** A run of a kind that only a newer Stepwatch knows is shown as the catalog holds it. */
export const sourceType = (kind: string): SourceType =>
  SOURCE_TYPES.find((type) => type.kind === kind) ?? stored

export const kindsWith = (trait: 'isWrapped' | 'mayResume'): string[] =>
  SOURCE_TYPES.filter((type) => type[trait]).map(({ kind }) => kind)

export function schedulerType(name: string): SchedulerType {
  const type = SCHEDULER_TYPES.find((one) => one.accepts(name))
  if (!type) throw new UsageError(`"${name}" is neither a scheduler nor a host.`)
  return type
}

/** Null if the text names no scheduler. */
export const jobReference = (source: string): JobReference | null =>
  SCHEDULER_TYPES.map((type) => type.parse(source)).find(Boolean) ?? null

/** `NAME:PATH` would mean a scheduler's job, so no host may have such a name. */
export const isSchedulerPrefix = (name: string): boolean =>
  SCHEDULER_TYPES.some(({ kind }) => kind === name)
