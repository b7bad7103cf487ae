// Runs with the values that a script has asked for by name. docs/scripting.md lists the names.
import type { Setting } from './model'
import type { FilterProblem } from './run-table'

export const MAX_SELECTED_COLUMNS = 5000

/** `share` is from 0 to 1, and `time` in milliseconds since 1970. */
export type CellKind = 'text' | 'setting' | 'metric' | 'share' | 'seconds' | 'time'

export interface SelectedColumn {
  name: string
  kind: CellKind
}

export interface SelectedRow {
  id: string
  name: string
  cells: Setting[]
  /** The columns in which a test number stands in, as the run has no validation one. */
  testColumns?: string[]
}

export interface Selection {
  problem: FilterProblem | null
  columns: SelectedColumn[]
  rows: SelectedRow[]
  /** How many runs match, on all pages. */
  total: number
  /** Where a column is not what its name may suggest. */
  notes: string[]
}
