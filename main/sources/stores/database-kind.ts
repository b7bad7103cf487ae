// What Stepwatch must know of one tracker's tables.
import type { StoreRow, StoreRun } from '../../formats/trackers/store-records'
import type { Tables } from './database-reader'

export interface ListedRun {
  key: string
  name: string
  startedAt: number | null
  endedAt?: number | null
}

/** A table to which a run's rows are added. */
export interface RowTable<Row = any> {
  table: string
  /** Selects a run's rows, given its key as the only parameter. */
  where: string
  /** When the run's last row was logged, from that row. */
  timeOf(row: Row): number | null
  rowsOf(row: Row): StoreRow[]
}

export interface DatabaseKind {
  /** As a script imports it. */
  tool: string
  recognizes(tables: Tables): boolean
  /** Less the deleted ones. */
  runs(tables: Tables): ListedRun[]
  run(tables: Tables, key: string, fileName: string): StoreRun | null
  rowTables(tables: Tables, key: string): RowTable[]
}

/** A date without a zone is in this machine's, unless `zone` is added. Null if it is none. */
export function timeOfDate(text: unknown, zone = ''): number | null {
  const date = String(text).replace(' ', 'T')
  return Date.parse(/Z$|[+-]\d\d:\d\d$/.test(date) ? date : date + zone) || null
}
