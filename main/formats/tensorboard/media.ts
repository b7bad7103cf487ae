// The media of an event file, in their old messages and as tensors. Field numbers are those of summary.proto.
import type { MediaKind, PrCurve } from '@shared/media'
import { LENGTH_DELIMITED, type Wire } from '../binary/wire'
import { asJson, histogramOf } from '../trackers/media-bodies'

export interface EventMedia {
  kind: MediaKind
  items: { source: Buffer; caption?: string }[]
}

interface Tensor {
  shape: number[]
  numbers: number[]
  strings: Buffer[]
}

const FLOAT32 = 1

const mediaOf = (kind: MediaKind, sources: (Buffer | null)[]): EventMedia => ({
  kind,
  items: sources.flatMap((source) => (source?.length ? { source } : [])),
})

function readList(wire: Wire, into: number[], readOne: () => number): void {
  const end = wire.type === LENGTH_DELIMITED ? wire.enter() : wire.at + 1
  while (wire.at < end) into.push(readOne())
}

/** An image and an audio clip both have their bytes in field 4. */
function readEncoded(wire: Wire, kind: MediaKind): EventMedia {
  let bytes: Buffer | null = null
  wire.message((field) => {
    if (field === 4) bytes = wire.buffer()
  })
  return mediaOf(kind, [bytes])
}

/** The outer limits may be the largest doubles, so the smallest and largest value stand in for them. */
function readHistogram(wire: Wire): EventMedia {
  const [limits, counts]: [number[], number[]] = [[], []]
  let [min, max] = [0, 0]
  wire.message((field) => {
    if (field === 1) min = wire.double()
    else if (field === 2) max = wire.double()
    else if (field === 6) readList(wire, limits, () => wire.double())
    else if (field === 7) readList(wire, counts, () => wire.double())
  })
  const [first, last] = [counts.findIndex(Boolean), counts.findLastIndex(Boolean)]
  const inner = limits.slice(first, last).map((limit) => Math.min(max, Math.max(min, limit)))
  return mediaOf('histogram', [histogramOf([min, ...inner, max], counts.slice(first, last + 1))])
}

/** Null for a field of a summary's value that holds no medium. */
export function readOldMedium(wire: Wire, field: number): EventMedia | null {
  if (field === 4) return readEncoded(wire, 'image')
  if (field === 5) return readHistogram(wire)
  return field === 6 ? readEncoded(wire, 'audio') : null
}

function readWholeTensor(wire: Wire): Tensor {
  const tensor: Tensor = { shape: [], numbers: [], strings: [] }
  let type = 0
  const readDimension = (field: number) => {
    if (field !== 2) return
    const at = tensor.shape.push(0) - 1
    wire.message((part) => {
      if (part === 1) tensor.shape[at] = wire.varint()
    })
  }
  wire.message((field) => {
    if (field === 1) type = wire.varint()
    else if (field === 2) wire.message(readDimension)
    else if (field === 4 ? type === FLOAT32 : field === 5)
      readList(wire, tensor.numbers, () => wire.float())
    else if (field === 4 || field === 6) readList(wire, tensor.numbers, () => wire.double())
    else if (field === 8) tensor.strings.push(wire.buffer())
  })
  return tensor
}

function inRows<Item>(items: Item[], width: number): Item[][] {
  const count = width > 0 ? Math.floor(items.length / width) : 0
  return Array.from({ length: count }, (_, row) => items.slice(row * width, (row + 1) * width))
}

function textOf({ shape, strings }: Tensor): EventMedia {
  const width = shape.length > 1 ? shape.at(-1)! : 0
  if (width < 2) return mediaOf('text', strings)
  const columns = Array.from({ length: Math.min(width, strings.length) }, (_, at) => String(at + 1))
  return mediaOf('table', [asJson({ columns, rows: inRows(strings.map(String), width) })])
}

/** Its rows are true and false positives, true and false negatives, precision and recall. */
function prCurveOf({ numbers }: Tensor): EventMedia {
  const [hits = [], wrong = [], , , precision = [], recall = []] = inRows(
    numbers,
    numbers.length / 6,
  )
  // Above the highest score nothing is called positive, and precision has no value.
  const count = hits.findLastIndex((hit, at) => hit + wrong[at]! > 0) + 1
  const curve: PrCurve = {
    thresholds: hits.slice(0, count).map((_, at) => at / Math.max(1, hits.length - 1)),
    precision: precision.slice(0, count),
    recall: recall.slice(0, count),
  }
  return mediaOf('pr_curve', [count > 0 ? asJson(curve) : null])
}

const BY_PLUGIN = new Map<string, (tensor: Tensor) => EventMedia>([
  ['images', ({ strings }) => mediaOf('image', strings.slice(2))],
  ['text', textOf],
  ['pr_curves', prCurveOf],
  [
    'audio',
    ({ strings }) => ({
      kind: 'audio',
      items: inRows(strings, 2).map(([source, label]) => ({
        source: source!,
        caption: String(label),
      })),
    }),
  ],
  [
    'histograms',
    ({ numbers }) => {
      const bins = inRows(numbers, 3)
      const edges = [bins[0]?.[0], ...bins.map(([, right]) => right)]
      return mediaOf('histogram', [
        histogramOf(
          edges,
          bins.map(([, , count]) => count),
        ),
      ])
    },
  ],
])

/** Null for a plugin whose tensors are not shown. */
export const readTensorMedium = (wire: Wire, plugin: string): EventMedia | null =>
  BY_PLUGIN.get(plugin)?.(readWholeTensor(wire)) ?? null
