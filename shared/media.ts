// What a run logs besides numbers.

export const MEDIA_KINDS = ['image', 'histogram', 'text', 'table', 'audio', 'pr_curve'] as const
export type MediaKind = (typeof MEDIA_KINDS)[number]

export const MEDIA_WORDS: Record<MediaKind, string> = {
  image: 'image',
  histogram: 'histogram',
  text: 'text',
  table: 'table',
  audio: 'audio clip',
  pr_curve: 'PR curve',
}

export const DEFAULT_MEDIA_BUDGET = 256 * 1024 ** 2

/** All that was logged under one key. */
export interface MediaSummary {
  key: string
  kind: MediaKind
  /** The single items that are kept, or on their way. */
  count: number
  /** Left out to fit the run's budget. */
  thinned: number
  /** Named in a store, but gone from the disk, too large, or of no type that is shown. */
  missing: number
  /** Those of the missing that are too large. */
  tooLarge: number
  bytes: number
  firstStep: number
  lastStep: number
  /** Its steps count epochs. */
  byEpoch: boolean
}

export interface MediaItem {
  step: number
  caption: string | null
  /** Names its contents. Null until its file has been copied. */
  hash: string | null
}

export interface MediaContents {
  hash: string
  /** A media type. Histograms, tables and PR curves are JSON, of the types below. */
  type: string
  base64: string
}

/** There is one more edge than there are counts. */
export interface Histogram {
  edges: number[]
  counts: number[]
}

export type Cell = string | number | null

export interface Table {
  columns: string[]
  rows: Cell[][]
}

/** By rising threshold. */
export interface PrCurve {
  thresholds: number[]
  precision: number[]
  recall: number[]
}

/** The items of the last step that is not past the wanted one; of the first, if all are. */
export function itemsAt(items: MediaItem[], wanted: number): MediaItem[] {
  const step = (items.findLast((item) => item.step <= wanted) ?? items[0])?.step
  return items.filter((item) => item.step === step)
}

/** The counts in so many equal bins from `low` to `high`. Each old bin is shared out by how much it covers. */
export function inEqualBins(
  { edges, counts }: Histogram,
  low: number,
  high: number,
  bins: number,
): number[] {
  const equal = Array.from({ length: bins }, () => 0)
  const placeOf = (edge: number) => (high > low ? ((edge - low) / (high - low)) * bins : 0)
  counts.forEach((count, at) => {
    const [from, to] = [placeOf(edges[at]!), placeOf(edges[at + 1]!)]
    const first = Math.min(bins - 1, Math.floor(from))
    if (to <= first + 1) equal[first]! += count
    else
      for (let bin = first; bin < Math.min(to, bins); bin++)
        equal[bin]! += (count * (Math.min(to, bin + 1) - Math.max(from, bin))) / (to - from)
  })
  return equal
}
