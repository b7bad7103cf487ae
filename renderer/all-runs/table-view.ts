// How the user has arranged the table of all runs.
import type { Column } from '@shared/run-table'
import { savedStore } from '../api/saved-store'

export interface View {
  filter: string
  /** Null lets the columns follow from the runs. */
  columns: Column[] | null
  sort: { column: Column; isDescending: boolean } | null
  groupBy: Column | null
}

export type TableTab = 'table' | 'chart' | 'sweep' | 'scatter' | 'logs'

interface TableViewState extends View {
  tab: TableTab
  /** The role or key that the Chart tab shows. */
  charted: string | null
  /** The metric that the Sweep tab explains. */
  swept: Column | null
}

export const PLAIN_VIEW: View = { filter: '', columns: null, sort: null, groupBy: null }

export const { use: useTableView, change: changeTableView } = savedStore<TableViewState>('table', {
  ...PLAIN_VIEW,
  tab: 'table',
  charted: null,
  swept: null,
})

export const viewIn = ({ filter, columns, sort, groupBy }: View): View => ({
  filter,
  columns,
  sort,
  groupBy,
})

/** Ascending, descending, and then newest first again. */
export function cycleSort(column: Column): void {
  const { sort } = useTableView.getState()
  if (sort?.column !== column) changeTableView({ sort: { column, isDescending: false } })
  else changeTableView({ sort: sort.isDescending ? null : { column, isDescending: true } })
}
