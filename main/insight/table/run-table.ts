// Lays out the table of all runs: its columns, order and groups.
import { byName } from '@shared/by-name'
import type { Directions } from '@shared/comparison'
import { formatSetting } from '@shared/display'
import type { Setting } from '@shared/model'
import {
  splitColumn,
  type Column,
  type GroupMean,
  type RunTable,
  type TableGroup,
  type TableRow,
} from '@shared/run-table'
import { deviation, mean } from '@shared/statistics'
import { groupBy } from '../../model/group-by'
import { cellReader, lineReader, testStandsInFor, type ListedRun } from './run-cells'
import { surveyOf } from './survey'

export interface TableLayout {
  /** Left out, the columns follow from what the runs have. */
  columns?: Column[]
  sort?: { column: Column; isDescending: boolean }
  groupBy?: Column
  charted?: string
  filledRows?: number
  firstRows?: number
}

const DEFAULT_SETTINGS = 5
const DEFAULT_METRICS: [role: string, Column][] = [
  ['reward', 'last:reward'],
  ['train_loss', 'last:train_loss'],
  ['eval_loss', 'best:eval_loss'],
  ['accuracy', 'best:accuracy'],
]
const MAX_OFFERED = 1000
const NON_FINITE = new Set<Setting>(['NaN', 'Infinity', '-Infinity'])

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

function rowReader(columns: Column[], directions: Directions): (run: ListedRun) => TableRow {
  const readers = columns.map((column) => cellReader(column, directions))
  const tests = columns.flatMap((column) => {
    const [kind, name] = splitColumn(column)
    return kind === 'last' || kind === 'best' ? [{ column, isTest: testStandsInFor(name) }] : []
  })
  return (run) => {
    const testColumns = tests.filter(({ isTest }) => isTest(run)).map(({ column }) => column)
    return {
      id: run.summary.id,
      cells: readers.map((read) => read(run)),
      ...(testColumns.length > 0 && { testColumns }),
    }
  }
}

interface Arrangement {
  columns: Column[]
  groups: (Pick<TableGroup, 'label' | 'means'> & { runs: ListedRun[] })[]
}

function arrange(runs: ListedRun[], layout: TableLayout, directions: Directions): Arrangement {
  const columns = layout.columns ?? defaultColumns(runs, directions)
  let sorted = runs
  if (layout.sort) {
    const read = cellReader(layout.sort.column, directions)
    const order = orderOf(layout.sort.isDescending)
    const keyed = runs.map((run) => ({ run, cell: read(run) }))
    sorted = keyed.sort((a, b) => order(a.cell, b.cell)).map(({ run }) => run)
  }
  if (!layout.groupBy) return { columns, groups: [{ label: null, runs: sorted }] }
  const rowOf = rowReader(columns, directions)
  const groups = groupsOf(sorted, layout.groupBy, directions).map((group) => ({
    ...group,
    means: meansOf(columns, group.runs.map(rowOf)),
  }))
  return { columns, groups }
}

export function tableOf(runs: ListedRun[], layout: TableLayout, directions: Directions): RunTable {
  const { filledRows = Infinity } = layout
  const { settings, metrics, results } = surveyOf(runs)
  const { columns, groups } = arrange(runs, layout, directions)
  const cellsOf = rowReader(columns, directions)
  const lineOf = layout.charted === undefined ? null : lineReader(layout.charted, runs)
  const rowOf = (run: ListedRun, at: number): TableRow => {
    if (at >= filledRows) return { id: run.summary.id, cells: [] }
    const line = lineOf?.(run)
    return { ...cellsOf(run), ...(line && { line }) }
  }
  let rowsLeft = layout.firstRows ?? Infinity

  return {
    problem: null,
    columns,
    groups: groups.map(({ runs: own, ...group }) => {
      const rows = own.slice(0, rowsLeft).map(rowOf)
      rowsLeft -= rows.length
      return {
        ...group,
        rows,
        ...(rows.length < own.length && { ids: own.map(({ summary }) => summary.id) }),
      }
    }),
    settings: settings.all.slice(0, MAX_OFFERED),
    metrics: metrics.slice(0, MAX_OFFERED),
    results: results.slice(0, MAX_OFFERED),
  }
}
