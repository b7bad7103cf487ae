// Lays out the table of all runs: its columns, order and groups.
import { byName } from '@shared/by-name'
import type { Directions } from '@shared/comparison'
import { formatSetting } from '@shared/display'
import { ROLES, type Setting } from '@shared/model'
import {
  splitColumn,
  type Column,
  type GroupMean,
  type RunTable,
  type TableRow,
} from '@shared/run-table'
import { deviation, mean } from '@shared/statistics'
import { groupBy } from '../../model/group-by'
import { isBookkeeping } from '../../model/settings/names'
import { identityOf, type MetricProfile } from './profile'
import { cellReader, lineReader, testStandsInFor, type ListedRun } from './run-cells'

export interface TableLayout {
  /** Left out, the columns follow from what the runs have. */
  columns?: Column[]
  sort?: { column: Column; isDescending: boolean }
  groupBy?: Column
  charted?: string
  filledRows?: number
}

const DEFAULT_SETTINGS = 5
const DEFAULT_METRICS: [role: string, Column][] = [
  ['reward', 'last:reward'],
  ['train_loss', 'last:train_loss'],
  ['eval_loss', 'best:eval_loss'],
  ['accuracy', 'best:accuracy'],
]
const MAX_OFFERED = 1000
const MANY_VALUES = 3
const NON_FINITE = new Set<Setting>(['NaN', 'Infinity', '-Infinity'])

/** Those that take the most values come first, and among them those that the most runs have. */
function surveySettings(runs: ListedRun[]): { all: string[]; varying: string[] } {
  const survey = new Map<string, { runs: number; values: Setting[] }>()
  for (const { profile } of runs) {
    for (const id in profile.settings) {
      const value = profile.settings[id]!
      const entry = survey.get(id)
      if (!entry) survey.set(id, { runs: 1, values: [value] })
      else {
        entry.runs++
        if (entry.values.length < MANY_VALUES && !entry.values.includes(value))
          entry.values.push(value)
      }
    }
  }
  const ids = [...survey]
    .sort(([, a], [, b]) => b.values.length - a.values.length || b.runs - a.runs)
    .map(([id]) => id)
  const varying = ids.filter((id) => survey.get(id)!.values.length > 1 && !isBookkeeping(id))
  return { all: [...new Set([...varying, ...ids])], varying }
}

/** The places of a metric's key, role, split and whether it may lead its role. */
const NAMING = [0, 1, 5, 7] as const

const hasSameNames = (own: MetricProfile[], other: MetricProfile[]) =>
  own.length === other.length &&
  own.every((metric, at) => NAMING.every((place) => metric[place] === other[at]![place]))

/** Roles, and then the keys that lead no role, each in the first spelling that is met. */
function surveyMetrics(runs: ListedRun[]): string[] {
  const [roles, keys] = [new Set<string>(), new Set<string>()]
  const firstWith = new Map<string, ListedRun>()
  let before: MetricProfile[] = []
  for (const run of runs) {
    for (const name of run.profile.expressions?.keys() ?? []) keys.add(name)
    const { metrics } = run.profile
    // The runs of a sweep lie side by side, and have the same.
    if (hasSameNames(metrics, before)) continue
    before = metrics
    const led = new Set(['other'])
    for (const [key, role, , , , split, , isLeaderless] of metrics) {
      if (led.has(role) || isLeaderless) {
        const identity = identityOf(key, split)
        if (!firstWith.has(identity)) firstWith.set(identity, run)
        // The bare name would mean the role's leader.
        if (firstWith.get(identity) === run)
          keys.add(key === role ? `${split ?? 'train'}/${key}` : key)
      } else roles.add(role)
      led.add(role)
    }
  }
  return [...new Set([...ROLES.filter((role) => roles.has(role)), ...[...keys].sort()])]
}

const surveys = new WeakMap<
  ListedRun[],
  { settings: ReturnType<typeof surveySettings>; metrics: string[]; results: string[] }
>()

/**
 * The settings, metrics and results that the runs have. Cached, since sorting and grouping reuse
 * the same list.
 */
export function surveyOf(runs: ListedRun[]) {
  const survey = surveys.get(runs) ?? {
    settings: surveySettings(runs),
    metrics: surveyMetrics(runs),
    results: [...new Set(runs.flatMap(({ profile }) => Object.keys(profile.results)))],
  }
  surveys.set(runs, survey)
  return survey
}

/** Whichever way the order goes, runs without a value come last. */
export function orderOf(isDescending: boolean): (a: Setting, b: Setting) => number {
  const lateness = (cell: Setting) => (cell === null ? 2 : Number(NON_FINITE.has(cell)))
  return (a, b) => {
    if (typeof a === 'number' && typeof b === 'number') return isDescending ? b - a : a - b
    const order = byName(String(a), String(b))
    return lateness(a) - lateness(b) || (isDescending ? -order : order)
  }
}

function groupsOf(runs: ListedRun[], column: Column, directions: Directions) {
  const read = cellReader(column, directions)
  const valuesOf = (run: ListedRun): Setting[] =>
    column === 'tags' && run.summary.tags.length > 0 ? run.summary.tags : [read(run)]
  const memberships = runs.flatMap((run) => valuesOf(run).map((value) => ({ run, value })))
  const order = orderOf(false)
  return [...groupBy(memberships, ({ value }) => value)]
    .sort(([a], [b]) => order(a, b))
    .map(([value, own]) => ({
      label: value === null ? 'None' : formatSetting(value),
      runs: own.map(({ run }) => run),
    }))
}

/** A test number that stands in for a validation one is left out of a mean of those. */
function meansOf(columns: Column[], rows: TableRow[]): (GroupMean | null)[] {
  return columns.map((column, at) => {
    if (!/^(last|best|result):/.test(column)) return null
    const ofValidation = rows.filter(({ testColumns }) => !testColumns?.includes(column))
    const numbersOf = (own: TableRow[]) =>
      own.map(({ cells }) => cells[at]).filter((cell) => typeof cell === 'number')
    const values = numbersOf(numbersOf(ofValidation).length > 0 ? ofValidation : rows)
    const { length: n } = values
    return n === 0 ? null : { value: mean(values), spread: n > 1 ? deviation(values) : null, n }
  })
}

export function defaultColumns(runs: ListedRun[], directions: Directions): Column[] {
  const { settings, metrics } = surveyOf(runs)
  const ifAnyHas = (column: Column) => {
    const read = cellReader(column, directions)
    return runs.some((run) => read(run) !== null) ? [column] : []
  }
  return [
    'state',
    ...ifAnyHas('cause'),
    ...DEFAULT_METRICS.filter(([role]) => metrics.includes(role)).map(([, column]) => column),
    ...settings.varying.slice(0, DEFAULT_SETTINGS).map((id): Column => `setting:${id}`),
    ...ifAnyHas('progress'),
    ...ifAnyHas('duration'),
    'started',
    ...(new Set(runs.map(({ summary }) => summary.project)).size > 1 ? (['project'] as const) : []),
    'host',
    ...ifAnyHas('tags'),
  ]
}

export function tableOf(runs: ListedRun[], layout: TableLayout, directions: Directions): RunTable {
  const { settings, metrics, results } = surveyOf(runs)
  const columns = layout.columns ?? defaultColumns(runs, directions)
  let sorted = runs
  if (layout.sort) {
    const read = cellReader(layout.sort.column, directions)
    const order = orderOf(layout.sort.isDescending)
    const keyed = runs.map((run) => ({ run, cell: read(run) }))
    sorted = keyed.sort((a, b) => order(a.cell, b.cell)).map(({ run }) => run)
  }
  const groups = layout.groupBy
    ? groupsOf(sorted, layout.groupBy, directions)
    : [{ label: null, runs: sorted }]
  const readers = columns.map((column) => cellReader(column, directions))
  const tests = columns.flatMap((column) => {
    const [kind, name] = splitColumn(column)
    return kind === 'last' || kind === 'best' ? [{ column, isTest: testStandsInFor(name) }] : []
  })
  const lineOf = layout.charted === undefined ? null : lineReader(layout.charted, runs)
  const rowOf = (run: ListedRun): TableRow => {
    const testColumns = tests.filter(({ isTest }) => isTest(run)).map(({ column }) => column)
    const line = lineOf?.(run)
    return {
      id: run.summary.id,
      cells: readers.map((read) => read(run)),
      ...(testColumns.length > 0 && { testColumns }),
      ...(line && { line }),
    }
  }

  return {
    problem: null,
    columns,
    groups: groups.map(({ label, runs: own }) => {
      const { filledRows = Infinity } = layout
      const filled = (label === null ? own.slice(0, filledRows) : own).map(rowOf)
      const rows = own.map(({ summary: { id } }, at) =>
        at < filledRows ? filled[at]! : { id, cells: [] },
      )
      return { label, rows, ...(label !== null && { means: meansOf(columns, filled) }) }
    }),
    settings: settings.all.slice(0, MAX_OFFERED),
    metrics: metrics.slice(0, MAX_OFFERED),
    results: results.slice(0, MAX_OFFERED),
  }
}
