// Writes moments as CSV and as JSON lines.
import { toValue, type RunDetail, type Setting } from '@shared/model'
import { csvCell } from '@shared/table-text'
import { isDate } from '../../model/points'
import { maskText } from '../../model/secrets/masking'
import { known } from '../../model/steps'
import type { Metric } from '../series/metric'
import type { Moment } from './moments'

export interface ExportedRun {
  /** With its secrets masked. */
  detail: RunDetail
  metrics: Metric[]
  /** Of CPU, memory and GPUs. Null unless they were asked for. */
  samples: Metric[] | null
  /** The samples come last, with a time but no step or attempt. */
  moments(): Iterable<Moment>
  /** The fields of the moment's printed dict that are not numbers, masked. */
  textOf(moment: Moment): [name: string, value: Setting][]
}

export const PLACE_COLUMNS = [
  'run',
  'run_id',
  'attempt',
  'superseded',
  'step',
  'epoch',
  'time',
  'elapsed_s',
]

const isoTime = (time: number) => new Date(time).toJSON()

export function placeOf<Time>(
  { name, id, startedAt }: RunDetail,
  moment: Moment,
  timeOf: (time: number) => Time,
): (Setting | Time)[] {
  const { attempt, superseded, step, stepIsEpoch, epoch, time } = moment
  const hasDate = isDate(known(time))
  return [
    name,
    id,
    known(attempt),
    superseded,
    stepIsEpoch ? null : known(step),
    known(epoch),
    hasDate ? timeOf(time) : null,
    known((hasDate ? time - (startedAt ?? NaN) : time) / 1000),
  ]
}

function freeName(name: string, suffix: string, isTaken: (name: string) => boolean): string {
  return isTaken(name) ? freeName(`${name} (${suffix})`, suffix, isTaken) : name
}

/** A metric may itself be called `time`. */
export function columnNames({ metrics, samples }: ExportedRun): Map<Metric, string> {
  const taken = new Set(PLACE_COLUMNS)
  return new Map(
    metrics.concat(samples ?? []).map((metric) => {
      const name = freeName(maskText(metric.key), 'metric', (one) => taken.has(one))
      taken.add(name)
      return [metric, name]
    }),
  )
}

/** The columns that the metrics of several runs share, and the place of each metric among them. */
export function metricColumns(runs: ExportedRun[]) {
  const columns = [...new Set(runs.flatMap((run) => [...columnNames(run).values()]))]
  const places = new Map(columns.map((name, place) => [name, place]))
  const placesOf = (run: ExportedRun) =>
    new Map([...columnNames(run)].map(([metric, name]) => [metric, places.get(name)!]))
  return { columns, placesOf }
}

export function* csvLines(runs: ExportedRun[]): Generator<string> {
  const { columns, placesOf } = metricColumns(runs)
  yield `${[...PLACE_COLUMNS, ...columns].map(csvCell).join(',')}\n`
  for (const run of runs) {
    const places = placesOf(run)
    for (const moment of run.moments()) {
      const cells = columns.map(() => '')
      for (const [metric, value] of moment.values) cells[places.get(metric)!] = String(value)
      yield `${placeOf(run.detail, moment, isoTime).map(csvCell).concat(cells).join(',')}\n`
    }
  }
}

export function rowOf(
  run: ExportedRun,
  moment: Moment,
  names: Map<Metric, string>,
): Record<string, Setting> {
  // Without a prototype, even `__proto__` is only a name.
  const row: Record<string, Setting> = Object.create(null)
  placeOf(run.detail, moment, isoTime).forEach((value, at) => (row[PLACE_COLUMNS[at]!] = value))
  for (const [metric, value] of moment.values) row[names.get(metric)!] = toValue(value)
  // Of a name that a dict repeats, the last value counts, as in JSON.
  for (const [name, value] of new Map(run.textOf(moment)))
    row[freeName(name, 'text', (one) => one in row)] = value
  return row
}

export function* jsonLines(runs: ExportedRun[]): Generator<string> {
  for (const run of runs) {
    const names = columnNames(run)
    for (const moment of run.moments()) yield `${JSON.stringify(rowOf(run, moment, names))}\n`
  }
}
