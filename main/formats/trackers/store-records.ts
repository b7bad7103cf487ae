// What `sources/stores/` takes out of a tracker's database or folder: one record per line of JSON.
import { plural } from '@shared/display'
import type { RunState } from '@shared/model'
import { claimOfState, type StoreLabels } from '../../model/digest'
import type { FormatReader } from '../format'
import type { Recorder } from '../placement/recorder'
import { TaggedScalars, type ScalarTag } from '../placement/tagged-scalars'
import { isObject } from '../structured/json'
import { LoggedMedia } from './logged-media'
import { recordSample } from './tracker-samples'
import { recordLabels, recordTrackerSettings } from './tracker-settings'

/** All that a store says of a run besides its rows. Each takes the place of the last. */
export interface StoreRun extends StoreLabels {
  /** Null where the store records none. */
  state: RunState | null
  cause?: string
  startedAt: number | null
  endedAt: number | null
  settings: object
  results?: Record<string, LoggedValue>
  /** Where its pictures may lie, relative to the store's folder. */
  pictureFolders?: string[]
  problem?: string
  /** Of the rows that come with this record. */
  unreadRows?: number
}

/** A number that is not finite is its name. */
export type LoggedValue = unknown

/** A null step makes it a sample of the system. */
export type StoreRow = [key: string, step: number | null, time: number | null, value: LoggedValue]

export const lineOf = (record: StoreRun | StoreRow[]): string =>
  `${JSON.stringify(record, (_key, value: unknown) => (typeof value === 'number' && !Number.isFinite(value) ? String(value) : value))}\n`

const numberOf = (value: LoggedValue): number | null =>
  typeof value === 'number' || value === 'NaN' || value === 'Infinity' || value === '-Infinity'
    ? Number(value)
    : null

function readRun(run: StoreRun, recorder: Recorder): void {
  const { digest } = recorder
  recordLabels(recorder, run)
  recordTrackerSettings(recorder, run.settings)
  for (const [name, value] of Object.entries(run.results ?? {}))
    recorder.result(name, numberOf(value) ?? NaN)
  digest.claim = run.state && { ...claimOfState(run.state), error: run.cause ?? null }
  digest.firstTime = run.startedAt ?? digest.firstTime
  digest.lastTime = run.endedAt ?? digest.lastTime
  digest.pictureFolders = run.pictureFolders
  if (run.problem) recorder.warn('store', run.problem)
  else delete digest.warnings.store
}

interface State {
  skipped: Map<string, number>
  unreadRows: number
  /** A last value that is logged without a step gets step 0. It is a result, unless the curve goes on from it. */
  closing: Map<string, { time: number; value: number }>
}

export const storeRecords: FormatReader<State> = {
  start: () => ({ skipped: new Map(), unreadRows: 0, closing: new Map() }),

  /** A copier hands over whole lines. */
  read(state, bytes, offset, recorder) {
    const scalars = new TaggedScalars(recorder)
    const media = new LoggedMedia(recorder, 'media', state.skipped)
    const tags = new Map<string, ScalarTag>()
    const readScalar = (tag: ScalarTag, value: number) => {
      const { point } = scalars
      const { step, time } = point
      const goesBack = recorder.goesBack(recorder.find(tag.key, null), point)
      if (goesBack && step === 0) {
        state.closing.set(tag.key, { time, value })
        return recorder.result(tag.key, value)
      }
      const held = state.closing.size > 0 && state.closing.get(tag.key)
      if (held && (goesBack || !recorder.find(tag.key, null))) {
        delete recorder.digest.results[tag.key]
        Object.assign(point, { step: 0, time: held.time })
        scalars.add(tag, held.value)
        Object.assign(point, { step, time })
      }
      if (held) state.closing.delete(tag.key)
      scalars.add(tag, value)
    }
    const readRow = ([name, step, time, value]: StoreRow) => {
      const [key, number] = [name.trim(), numberOf(value)]
      if (step === null) return recordSample(recorder, key, number ?? NaN, time ?? NaN)
      Object.assign(scalars.point, { step, time: time ?? NaN, offset })
      recorder.noteTime(time ?? NaN)
      if (!tags.has(key)) tags.set(key, scalars.describe(key))
      if (number !== null) readScalar(tags.get(key)!, number)
      else if (isObject(value)) media.add(key, value, scalars.point)
    }
    for (const line of bytes.toString().split('\n').filter(Boolean)) {
      const record = JSON.parse(line) as StoreRun | StoreRow[]
      if (Array.isArray(record)) record.forEach(readRow)
      else {
        readRun(record, recorder)
        state.unreadRows += record.unreadRows ?? 0
      }
    }
    if (state.unreadRows > 0)
      recorder.warn(
        'damaged',
        `Skipped ${plural(state.unreadRows, 'damaged line')} of its metrics.`,
      )
    return bytes.length
  },
}
