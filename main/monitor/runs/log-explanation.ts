// Explains how a run's kept log was read, and finds the kind of line of a number in it.
import { plainText } from '@shared/ansi'
import { UsageError } from '@shared/errors'
import type { ExplainedKind, Explanation } from '@shared/reading'
import type { Catalog } from '../../catalog/catalog'
import { explainKinds, kindsIn, type ReadText } from '../../formats/explain'
import { formatById } from '../../formats/registry'
import { numbersWithPlaces } from '../../formats/text/numbers'
import type { Stream } from '../../model/stream'
import { withView } from './stored-run'

const HEAD_BYTES = 3 * 1024 ** 2
const TAIL_BYTES = 1024 ** 2
/** Enough to hold the header of a row's table. */
const BEFORE_ROW_BYTES = 256 * 1024
const MAX_LISTED = 300

interface LogReference {
  run: string
  log: number
}

function openLog(catalog: Catalog, { run, log }: LogReference): { stream: Stream; text: ReadText } {
  const overview = withView(catalog, run, (view) => view.overview(Date.now()))
  const stream = overview.logs.some(({ id }) => id === log) && catalog.streams.get(log)
  if (!stream) throw new UsageError('This run has no such log.')
  const context = {
    split: stream.split,
    marks: [],
    marksAreArrivals: true,
    patterns: [],
    corrections: catalog.preferences.correctionsFor(overview.id),
    wasRead: () => false,
  }
  const { evidence } = catalog.streams.savedReader(log)
  return { stream, text: { format: formatById(stream.format), evidence, context, run: overview } }
}

/** From the first line that starts at or after `from`. */
function stretch({ logs }: Catalog, log: number, from: number, to: number) {
  const bytes = logs.bytes(log, from, to)
  const start = from === 0 ? 0 : bytes.findIndex((byte) => byte === 0x0a || byte === 0x0d) + 1
  return { bytes: bytes.subarray(start), offset: from + start }
}

export function explainLog(catalog: Catalog, reference: LogReference): Explanation {
  const { stream, text } = openLog(catalog, reference)
  const { id, length } = stream
  const isWhole = length <= HEAD_BYTES + TAIL_BYTES
  const stretches = isWhole
    ? [stretch(catalog, id, 0, length)]
    : [stretch(catalog, id, 0, HEAD_BYTES), stretch(catalog, id, length - TAIL_BYTES, length)]
  const isWanted = (kind: ExplainedKind) =>
    kind.isRead || kind.numbers.some((one) => one.isCorrected)
  const kinds = explainKinds(text, kindsIn(text, stretches)).sort(
    (a, b) => Number(isWanted(b)) - Number(isWanted(a)) || b.count - a.count || a.offset - b.offset,
  )
  return {
    kinds: kinds.slice(0, MAX_LISTED),
    omitted: Math.max(0, kinds.length - MAX_LISTED),
    isWhole,
  }
}

/** The number at a column of a row as the log view shows it. Null if it has no slot in any kind of line. */
export function explainNumber(
  catalog: Catalog,
  reference: LogReference & { row: number; column: number },
): { kind: ExplainedKind; slot: number } | null {
  const { logs } = catalog
  const { log, row, column } = reference
  const { stream, text } = openLog(catalog, reference)
  const numbers = numbersWithPlaces(plainText(logs.page(log, row, 1).rows[0] ?? ''))
  const chosen = numbers.find(({ from, to }) => column >= from && column <= to)
  if (!chosen) return null

  const endOf = (last: number) => Math.min(logs.offsetAfterRow(log, last), stream.length)
  const [start, end] = [row === 0 ? 0 : endOf(row - 1), endOf(row)]
  const upToRow = stretch(catalog, log, Math.max(0, start - BEFORE_ROW_BYTES), end)
  // A row of a box has the place of the box's first row, and is the last to be read all the same.
  const [kind] = kindsIn(text, [upToRow])
    .filter(({ last }) => last.values.some((value) => Object.is(value, chosen.value)))
    .filter(({ lastOffset, last }) => lastOffset >= start || last.template.source === 'part')
    .sort((a, b) => b.lastOrder - a.lastOrder)
  if (!kind) return null

  // The stamp before a line has numbers too, so equal values are counted from the end.
  const later = numbers.filter(
    ({ from, value }) => from > chosen.from && Object.is(value, chosen.value),
  )
  const slots = kind.last.values.flatMap((value, at) =>
    Object.is(value, chosen.value) ? [at] : [],
  )
  const slot = slots.at(-1 - later.length)
  if (slot === undefined) return null
  return { kind: explainKinds(text, [{ ...kind, first: kind.last }])[0]!, slot }
}
