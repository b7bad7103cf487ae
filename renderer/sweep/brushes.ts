// The ranges that are drawn on the parallel coordinates, and the table of the runs that pass them.
import { useEffect } from 'react'
import { create } from 'zustand'
import type { Payload } from '@shared/contract'
import type { Column, RunTable } from '@shared/run-table'
import { useRequest } from '../api/queries'
import type { Range } from '../charts/chart-link'

interface Brushes {
  /** As places on their axes. */
  ranges: Partial<Record<Column, Range>>
  /** The runs that pass them all. Null without a brush. */
  runs: string[] | null
}

export const useBrushes = create<Brushes>(() => ({ ranges: {}, runs: null }))

export const clearBrushes = (): void => useBrushes.setState({ ranges: {}, runs: null })

/** Undefined without a brush. They are cleared when the `scope`, such as the filter, changes. */
export function useBrushedTable(
  scope: string,
  layout: Payload<'runs.table'>,
): RunTable | undefined {
  const runs = useBrushes((state) => state.runs)
  useEffect(() => clearBrushes, [scope])
  const { data } = useRequest('runs.table', runs && { ...layout, runs }, { runs: 'all' })
  return runs ? data : undefined
}
