// Files with one JSON object per line that are not logs, such as trainmeter's events.
import { FACT_KEYS, type FactKey } from '@shared/model'
import type { FormatReader } from '../format'
import { LONG_LINE_WARNING, splitLines, type LineState } from '../lines'
import { emptyPlacerState, RecordPlacer, type PlacerState } from '../placement/record-placer'
import type { Recorder } from '../placement/recorder'
import { recordOfFields } from './fields'
import { fieldsOf, isObject, parseJson } from './json'

export function forEachObject(
  state: LineState,
  bytes: Buffer,
  recorder: Recorder,
  visit: (object: Record<string, unknown>, start: number) => void,
): number {
  return splitLines(state, bytes, {
    tooLong: () => recorder.warn('line', LONG_LINE_WARNING),
    line(text, start) {
      const object = parseJson(text)
      if (isObject(object)) visit(object, start)
      else if (text.trim() !== '') recorder.warn('damaged', 'Lines that are not JSON were skipped.')
    },
  })
}

interface TrainmeterState {
  lines: LineState
  placer: PlacerState
  /** `t` is a monotonic clock, so only its distance from the first means anything. */
  firstClock: number | null
}

function readExit(payload: Record<string, unknown>, recorder: Recorder): void {
  const status = ['code', 'exit_code', 'returncode', 'status']
    .map((name) => payload[name])
    .find(Number.isInteger) as number | undefined
  if (status === undefined) return
  const state = status === 0 ? 'succeeded' : status === 130 ? 'cancelled' : 'failed'
  recorder.digest.claim = {
    state,
    phase: null,
    error: `Exited with status ${status}`,
    ending: null,
    exitStatus: status,
    pid: null,
  }
}

export const trainmeter: FormatReader<TrainmeterState> = {
  recognizes: ({ name, text }) => name === 'events.jsonl' && /^\{.*"kind"\s*:/.test(text ?? ''),
  start: () => ({ lines: { isSkipping: false }, placer: emptyPlacerState(), firstClock: null }),

  read(state, bytes, offset, recorder) {
    const placer = new RecordPlacer(state.placer, recorder)
    return forEachObject(state.lines, bytes, recorder, ({ kind, t, d: payload }, start) => {
      if (typeof t === 'number') state.firstClock ??= t
      if (typeof kind !== 'string' || !isObject(payload)) return
      const { key = payload.name, value, step } = payload
      if (kind === 'metric' && typeof key === 'string' && typeof value !== 'boolean') {
        const { record } = recordOfFields(fieldsOf({ [key]: value, global_step: step }))
        const time = Math.round((Number(t) - (state.firstClock ?? NaN)) * 1000)
        if (record.readings.length > 0) placer.place(record, { offset: offset + start, time })
      } else if (kind.includes('exit')) {
        readExit(payload, recorder)
      } else if (
        kind.includes('fact') &&
        FACT_KEYS.includes(key as FactKey) &&
        (typeof value === 'number' || typeof value === 'string')
      ) {
        recorder.digest.facts[key as FactKey] = value
      }
    })
  },
}
