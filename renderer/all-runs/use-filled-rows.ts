import { useEffect } from 'react'
import type { Column, TableRow } from '@shared/run-table'
import { useRequest } from '../api/queries'
import { toastError } from '../ui/Toasts'

/** Fetches the cells of those rows that came without. Until then, a row stays as it is. */
export function useFilledRows(rows: TableRow[], columns: Column[]): (row: TableRow) => TableRow {
  const runs = rows.flatMap(({ id, cells }) => (cells.length < columns.length ? id : []))
  const { data, error } = useRequest('runs.table', runs.length > 0 ? { runs, columns } : null, {
    runs,
  })
  useEffect(() => void (error && toastError(error)), [error])
  const fetched = data?.columns.join() === columns.join() ? data.groups[0]!.rows : []
  return (row) => (row.cells.length > 0 ? row : (fetched.find(({ id }) => id === row.id) ?? row))
}
