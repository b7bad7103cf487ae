// The table of all runs, as the API returns it.
import type { Setting } from './model'

export const RUN_FIELDS = [
  'name',
  'state',
  'cause',
  'host',
  'project',
  'started',
  'duration',
  'progress',
  'tags',
  'folder',
] as const
export type RunField = (typeof RUN_FIELDS)[number]

/** A metric is named by its key, or by its role for the series that leads the role. */
export type Column = RunField | `${'setting' | 'result' | 'last' | 'best'}:${string}`

/** A run's series for a metric, with the factor that brings it to the unit of the other runs'. */
export interface TableLine {
  key: string
  factor: number
  isTest: boolean
}

export interface TableRow {
  id: string
  /** One for each of the table's columns. None, beyond the request's `filledRows`. */
  cells: Setting[]
  /** The columns in which a test number stands in, as the run has no validation one. */
  testColumns?: Column[]
  /** Set if the request names a `charted` metric that the run has. */
  line?: TableLine
}

/** Of a group's finite values in a metric's column, with their sample standard deviation. */
export interface GroupMean {
  value: number
  spread: number | null
  n: number
}

export interface TableGroup {
  label: string | null
  /** Only those among the request's `firstRows`, if it has that. */
  rows: TableRow[]
  /** Of all its runs in order, if some of their rows were left out. */
  ids?: string[]
  /** One for each column, if it has a label. */
  means?: (GroupMean | null)[]
}

export const idsOfGroup = ({ ids, rows }: TableGroup): string[] => ids ?? rows.map(({ id }) => id)

/** What is wrong with a filter, and which of its characters. */
export interface FilterProblem {
  text: string
  from: number
  to: number
  /** The filter may yet hold, once a run has logged that. */
  isUnknownName?: true
}

export interface RunTable {
  problem: FilterProblem | null
  columns: Column[]
  /** Without grouping there is one, whose label is null. */
  groups: TableGroup[]
  /** What the matching runs have, the most telling first. */
  settings: string[]
  metrics: string[]
  results: string[]
}

export interface LogMatches {
  run: string
  log: number
  count: number
  /** The first few. */
  lines: { row: number; text: string }[]
}

export function splitColumn(column: Column): [kind: string, name: string] {
  const colon = column.indexOf(':')
  return colon < 0 ? ['field', column] : [column.slice(0, colon), column.slice(colon + 1)]
}
