// The ranges that are drawn on the parallel coordinates, and the runs that pass them.
import { useEffect } from 'react'
import { create } from 'zustand'
import type { Column } from '@shared/run-table'
import type { Range } from '../charts/chart-link'

interface Brushes {
  /** As places on their axes. */
  ranges: Partial<Record<Column, Range>>
  /** The runs that pass them all. Null without a brush. */
  runs: string[] | null
}

export const useBrushes = create<Brushes>(() => ({ ranges: {}, runs: null }))

export const clearBrushes = (): void => useBrushes.setState({ ranges: {}, runs: null })

/** Null without a brush. They are cleared when the `scope`, such as the filter, changes. */
export function useBrushedRuns(scope: string): string[] | null {
  useEffect(() => clearBrushes, [scope])
  return useBrushes((state) => state.runs)
}
