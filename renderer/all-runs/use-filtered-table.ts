import { useEffect, useMemo, useState } from 'react'
import type { Payload } from '@shared/contract'
import type { RunTable } from '@shared/run-table'
import { useRequest } from '../api/queries'
import { toastError } from '../ui/Toasts'
import { idsOfGroups } from './grid-lines'

export const useIdsOf = (table: RunTable | undefined): string[] | undefined =>
  useMemo(() => table && idsOfGroups(table.groups), [table])

/** While a filter is half typed, the rows of the last whole one stay, and can still get their ids. */
export function useFilteredTable(question: Payload<'runs.table'>) {
  const [shown, setShown] = useState<{ table: RunTable; filter: string | undefined }>()
  const table = shown?.table
  const ids = useIdsOf(table)
  const typed = useRequest('runs.table', question, { runs: 'all' })
  const problem = typed.data?.problem

  const forIds =
    problem && question.listsIds && !ids ? { ...question, filter: shown?.filter } : null
  const earlier = useRequest('runs.table', forIds)
  const { data, asked } = JSON.stringify(earlier.asked) === JSON.stringify(forIds) ? earlier : typed
  if (data && data !== table && (!data.problem || !table))
    setShown({ table: data, filter: asked?.filter })

  // Without a table, the screen shows the error in its place.
  const laterError = table && typed.error
  useEffect(() => void (laterError && toastError(laterError)), [laterError])
  return { table, ids, problem, typedFilter: typed.asked?.filter ?? '', error: typed.error }
}
