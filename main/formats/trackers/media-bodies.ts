// Brings the histograms and tables of all stores into the forms of `shared/media.ts`.
import { inEqualBins, type Cell, type Histogram, type Table } from '@shared/media'
import { isObject } from '../structured/json'

const MAX_BINS = 128
const SIGNIFICANT_DIGITS = 7

export const asJson = (body: object): Buffer => Buffer.from(JSON.stringify(body))

const areNumbers = (list: unknown): list is number[] =>
  Array.isArray(list) && list.every(Number.isFinite)

function withFewerBins(histogram: Histogram): Histogram {
  const [low, high] = [histogram.edges[0]!, histogram.edges.at(-1)!]
  return {
    edges: Array.from({ length: MAX_BINS + 1 }, (_, at) => low + (at * (high - low)) / MAX_BINS),
    counts: inEqualBins(histogram, low, high, MAX_BINS).map((count) =>
      Number(count.toPrecision(SIGNIFICANT_DIGITS)),
    ),
  }
}

/** Null unless the edges rise and enclose the counts. PyTorch's hundreds of uneven bins are made fewer. */
export function histogramOf(edges: unknown, counts: unknown): Buffer | null {
  if (!areNumbers(edges) || !areNumbers(counts) || counts.length === 0) return null
  const rises = edges.every((edge, at) => at === 0 || edge >= edges[at - 1]!)
  if (edges.length !== counts.length + 1 || !rises) return null
  return asJson(counts.length > MAX_BINS ? withFewerBins({ edges, counts }) : { edges, counts })
}

function cellOf(value: unknown): Cell {
  if (value === undefined || value === null) return null
  if (typeof value === 'string' || typeof value === 'number') return value
  const isMedium = isObject(value) && typeof value._type === 'string'
  return isMedium ? `(${String(value.caption ?? value._type)})` : JSON.stringify(value)
}

/** Takes `{columns, data}`, or a list of objects. */
export function tableOf(document: unknown): Buffer | null {
  let table: Table
  if (Array.isArray(document)) {
    const objects = document.filter(isObject)
    const columns = [...new Set(objects.flatMap(Object.keys))]
    table = { columns, rows: objects.map((row) => columns.map((name) => cellOf(row[name]))) }
  } else if (
    isObject(document) &&
    Array.isArray(document.columns) &&
    Array.isArray(document.data)
  ) {
    const rows = document.data.filter(Array.isArray).map((row) => row.map(cellOf))
    table = { columns: document.columns.map(String), rows }
  } else return null
  return asJson(table)
}
