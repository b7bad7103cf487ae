// Fetches the rows of a table that are near the view.
import { useMemo, useState } from 'react'
import { create } from 'zustand'
import type { Payload } from '@shared/contract'
import type { RunTable, TableWindow } from '@shared/run-table'
import { useRequest } from '../api/queries'
import { idsOfGroups } from './grid-lines'

type Question = Payload<'runs.table'>

export interface ShownTable {
  table: RunTable
  asked: Question
  /** Of all its runs. A long table has them only if they were asked for. */
  ids: string[] | undefined
}

/** Rows are fetched in whole blocks, so that scrolling a little asks for none. */
const BLOCK = 20
/** It fills a tall screen, so the top of the table needs no second request. */
const AT_TOP: TableWindow = { from: 0, count: 3 * BLOCK, folded: [] }

export const useTableWindow = create<TableWindow>(() => AT_TOP)

export const resetWindow = (): void => useTableWindow.setState(AT_TOP)

export function showLines(first: number, last: number): void {
  const from = Math.max(0, first - (first % BLOCK) - BLOCK)
  const count = Math.max(AT_TOP.count, last - (last % BLOCK) + BLOCK - from)
  const now = useTableWindow.getState()
  if (from !== now.from || count !== now.count) useTableWindow.setState({ from, count })
}

export function toggleFolded(label: string): void {
  const { folded } = useTableWindow.getState()
  useTableWindow.setState({
    folded: folded.includes(label) ? folded.filter((one) => one !== label) : [...folded, label],
  })
}

/** While a filter is half typed, the rows of the last whole one stay, and can still be scrolled. */
export function useRunTable(question: Question | null) {
  const window = useTableWindow()
  const [last, setLast] = useState<Omit<ShownTable, 'ids'>>()
  const typed = useRequest('runs.table', question && { ...question, window }, { runs: 'all' })
  const problem = typed.data?.problem ?? null
  const filter = last?.asked.filter
  const earlier = useRequest(
    'runs.table',
    problem && last ? { ...question, filter, window } : null,
    {
      runs: 'all',
    },
  )

  const isEarlierMeant = problem && earlier.asked?.filter === filter && !earlier.data?.problem
  const { data, asked } = isEarlierMeant && earlier.data ? earlier : typed
  if (data && data !== last?.table && (!data.problem || !last))
    setLast({ table: data, asked: asked! })

  const shown = useMemo(
    (): ShownTable | undefined => last && { ...last, ids: idsOfGroups(last.table.groups) },
    [last],
  )
  return { shown, problem, typedFilter: typed.asked?.filter ?? '', error: typed.error }
}
