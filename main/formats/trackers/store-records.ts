// What `sources/stores/` takes out of a tracker's database or folder: one record per line of JSON.
import { plural } from '@shared/display'
import type { RunState } from '@shared/model'
import { claimOfState, type StoreLabels } from '../../model/digest'
import type { FormatReader } from '../format'
import type { Recorder } from '../placement/recorder'
import { emptyMediaState, LoggedMedia, numberOf, type MediaState } from './logged-media'
import { nameOfMetric, type Spellings } from './metric-names'
import { StoreScalars, type Setback } from './store-scalars'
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
  /** The tables among the files there. */
  tableFiles?: string[]
  problem?: string
  /** Of the rows that come with this record. */
  unreadRows?: number
}

/** A number that is not finite is its name. */
export type LoggedValue = unknown

/** A null step makes it a sample of the system. */
export type StoreRow = [key: string, step: number | null, time: number | null, value: LoggedValue]

const isNotFinite = (value: unknown) => typeof value === 'number' && !Number.isFinite(value)
const byName = (_key: string, value: unknown) => (isNotFinite(value) ? String(value) : value)

export function lineOf(record: StoreRun | StoreRow[]): string {
  // A replacer makes it several times slower, and few rows need one.
  const isPlain = Array.isArray(record) && record.every((row) => Number.isFinite(row[3]))
  return `${JSON.stringify(record, isPlain ? undefined : byName)}\n`
}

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
  digest.tableFiles = run.tableFiles
  if (run.problem) recorder.warn('store', run.problem)
  else delete digest.warnings.store
}

interface State {
  media: MediaState
  spellings: Spellings
  setbacks: Map<string, Setback>
  unreadRows: number
}

export const storeRecords: FormatReader<State> = {
  start: () => ({
    media: emptyMediaState(),
    spellings: new Map(),
    setbacks: new Map(),
    unreadRows: 0,
  }),

  /** A copier hands over whole lines. */
  read(state, bytes, offset, recorder) {
    const scalars = new StoreScalars(recorder, state.setbacks)
    const media = new LoggedMedia(recorder, 'media', state.media)
    const names = new Map<string, string>()
    const readRow = ([key, step, time, value]: StoreRow) => {
      const number = numberOf(value)
      if (step === null) return recordSample(recorder, key.trim(), number ?? NaN, time ?? NaN)
      Object.assign(scalars.point, { step, time: time ?? NaN, offset })
      recorder.noteTime(time ?? NaN)
      if (!names.has(key)) names.set(key, nameOfMetric([key], state.spellings))
      if (number !== null) scalars.add(names.get(key)!, number)
      else media.add(names.get(key)!, value, scalars.point)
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
