import { createStore, type StoreApi } from 'zustand'
import type { Range } from '@shared/charts/scales'

export type { Range }

/** What a set of charts has in common. Only the user changes it, so new data never moves a zoom. */
export interface LinkState {
  /** Null shows everything. */
  range: Range | null
  /** The range while a pan or a zoom is under way. Crowded charts are drawn anew only once it has come to rest. */
  moving: Range | null
  cursor: number | null
  /** Steps that a resume replaced are drawn in full, and the y axis fits them. */
  showsReplaced: boolean
  /** Set by the first chart that has such steps. */
  hasReplaced: boolean
}

export type ChartLink = StoreApi<LinkState>

export const createChartLink = (): ChartLink =>
  createStore<LinkState>(() => ({
    range: null,
    moving: null,
    cursor: null,
    showsReplaced: false,
    hasReplaced: false,
  }))

const REST_MS = 150
const resting = new WeakMap<ChartLink, ReturnType<typeof setTimeout>>()

export function settleOn(link: ChartLink, range: Range | null): void {
  clearTimeout(resting.get(link))
  link.setState({ range, moving: null })
}

export function moveTo(link: ChartLink, range: Range): void {
  clearTimeout(resting.get(link))
  link.setState({ moving: range, cursor: null })
  resting.set(
    link,
    setTimeout(() => settleOn(link, range), REST_MS),
  )
}
