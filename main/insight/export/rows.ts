// Writes moments as CSV and as JSON lines.
import { toValue, type RunDetail, type Setting } from '@shared/model'
import { isDate } from '../../model/points'
import { maskText } from '../../model/secrets/masking'
import { known } from '../../model/steps'
import type { Metric } from '../series/metric'
import type { Moment } from './moments'

export interface ExportedRun {
  /** With its secrets masked. */
  detail: RunDetail
  metrics: Metric[]
  moments(): Iterable<Moment>
  /** The fields of the moment's printed dict that are not numbers, masked. */
  textOf(moment: Moment): [name: string, value: Setting][]
}

const PLACE_COLUMNS = [
  'run',
  'run_id',
  'attempt',
  'superseded',
  'step',
  'epoch',
  'time',
  'elapsed_s',
]

function placeOf({ name, id, startedAt }: RunDetail, moment: Moment): Setting[] {
  const { attempt, superseded, step, stepIsEpoch, epoch, time } = moment
  const hasDate = isDate(known(time))
  return [
    name,
    id,
    attempt,
    superseded,
    stepIsEpoch ? null : known(step),
    known(epoch),
    hasDate ? new Date(time).toJSON() : null,
    known((hasDate ? time - (startedAt ?? NaN) : time) / 1000),
  ]
}

function freeName(name: string, suffix: string, isTaken: (name: string) => boolean): string {
  return isTaken(name) ? freeName(`${name} (${suffix})`, suffix, isTaken) : name
}

/** A metric may itself be called `time`. */
export function columnNames(metrics: Metric[]): Map<Metric, string> {
  const taken = new Set(PLACE_COLUMNS)
  return new Map(
    metrics.map((metric) => {
      const name = freeName(maskText(metric.key), 'metric', (one) => taken.has(one))
      taken.add(name)
      return [metric, name]
    }),
  )
}

/** A leading apostrophe keeps a spreadsheet from running text as a formula. */
export function csvCell(value: Setting): string {
  if (typeof value !== 'string') return String(value ?? '')
  const text = /^(\s*[=+\-@]|[\t\r\n])/.test(value) ? `'${value}` : value
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text
}

export function* csvLines(runs: ExportedRun[]): Generator<string> {
  const names = runs.map(({ metrics }) => columnNames(metrics))
  const columns = [...new Set(names.flatMap((own) => [...own.values()]))]
  const places = new Map(columns.map((name, place) => [name, place]))
  yield `${[...PLACE_COLUMNS, ...columns].map(csvCell).join(',')}\n`
  for (const [index, run] of runs.entries()) {
    for (const moment of run.moments()) {
      const cells = columns.map(() => '')
      for (const [metric, value] of moment.values)
        cells[places.get(names[index]!.get(metric)!)!] = String(value)
      yield `${placeOf(run.detail, moment).map(csvCell).concat(cells).join(',')}\n`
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
  placeOf(run.detail, moment).forEach((value, at) => (row[PLACE_COLUMNS[at]!] = value))
  for (const [metric, value] of moment.values) row[names.get(metric)!] = toValue(value)
  for (const [name, value] of run.textOf(moment))
    row[freeName(name, 'text', (one) => one in row)] = value
  return row
}

export function* jsonLines(runs: ExportedRun[]): Generator<string> {
  for (const run of runs) {
    const names = columnNames(run.metrics)
    for (const moment of run.moments()) yield `${JSON.stringify(rowOf(run, moment, names))}\n`
  }
}
