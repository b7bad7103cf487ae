// What a stream has shown of each kind of line: a bounded sample that only ever grows. It depends
// on the text alone, never on a verdict or on how the text was split, and so do the verdicts.
import { dependsOnOrder } from '../dates'
import { MAX_KINDS } from '../limits'
import { isTelling } from './date-order'
import type { Template } from './template'

export interface Row {
  offset: number
  /** How many lines about training came before it. Rows with the same tick are of one burst. */
  tick: number
  /** Null stands for a number that is not finite. */
  values: (number | null)[]
}

export interface Kind {
  /** Kept from the second line on, since most lines never come again. */
  template?: Template
  /** The rank whose lines are sampled. */
  rank: number | null
  rows: Row[]
}

const FIRST_ROWS = 24
const MAX_ROWS = 32
const LEAST_ROWS = 6
/** A wide line gets fewer rows. */
const VALUES_PER_KIND = 600
const MAX_SLOTS = 300

const isWhole = (value: number | null | undefined) => Number.isInteger(value)

/** A whole number that has not yet changed, or not yet fallen, and whose next turn is worth a row. */
interface Watch {
  slot: number
  last: number
  isConstant: boolean
}

function watchesOf(rows: Row[]): Watch[] {
  if (rows.length >= MAX_ROWS) return []
  return rows[0]!.values.flatMap((first, slot) => {
    const column = rows.map(({ values }) => values[slot]!)
    if (!column.every((value, at) => isWhole(value) && value >= (column[at - 1] ?? value)))
      return []
    return [{ slot, last: column.at(-1)!, isConstant: column.at(-1) === first }]
  })
}

export class Evidence {
  readonly kinds = new Map<string, Kind>()
  /** Dates whose meaning depends on the order of day and month. */
  readonly dates: string[] = []
  hasDecimalComma = false
  /** Rises with every change. */
  revision = 0
  private packed: { revision: number; text: string | null }
  private readonly watches = new WeakMap<Kind, Watch[]>()
  private lastDate = ''

  /** What another version of the reader has packed is of no use. */
  constructor(
    private readonly version: number,
    text: string | null = null,
  ) {
    const saved = text && JSON.parse(text)
    this.packed = { revision: 0, text: null }
    if (saved?.version !== version) return
    this.packed.text = text
    this.kinds = new Map(saved.kinds)
    this.dates = saved.dates
    this.hasDecimalComma = saved.hasDecimalComma
  }

  pack(): string | null {
    if (this.packed.revision !== this.revision) {
      const text = JSON.stringify({
        version: this.version,
        kinds: [...this.kinds],
        dates: this.dates,
        hasDecimalComma: this.hasDecimalComma,
      })
      this.packed = { revision: this.revision, text }
    }
    return this.packed.text
  }

  noteDate(date: string): void {
    if (date === this.lastDate) return
    this.lastDate = date
    if (!dependsOnOrder(date) || !isTelling(this.dates, date)) return
    this.dates.push(date)
    this.revision++
  }

  noteDecimalComma(): void {
    if (!this.hasDecimalComma) this.revision++
    this.hasDecimalComma = true
  }

  noteLine(
    template: Template,
    values: number[],
    rank: number | null,
    offset: number,
    tick: number,
  ) {
    if (values.length > MAX_SLOTS) return
    let kind = this.kinds.get(template.id)
    if (kind && (kind.rank !== rank || !this.isNews(kind, values))) return
    if (kind) kind.template ??= template
    else {
      if (this.kinds.size >= MAX_KINDS) this.forgetRarest()
      kind = { rank, rows: [] }
      this.kinds.set(template.id, kind)
    }
    // JSON has neither NaN nor -0.
    const kept = values.map((value) => (Number.isFinite(value) ? value + 0 : null))
    kind.rows.push({ offset, tick, values: kept })
    this.watches.delete(kind)
    this.revision++
  }

  private isNews(kind: Kind, values: number[]): boolean {
    const { rows } = kind
    const room = Math.min(FIRST_ROWS, Math.max(LEAST_ROWS, VALUES_PER_KIND / values.length))
    if (rows.length < room) {
      const last = rows.at(-1)!.values
      return values.some((value, slot) => (Number.isFinite(value) ? value : null) !== last[slot])
    }
    let watches = this.watches.get(kind)
    if (!watches) this.watches.set(kind, (watches = watchesOf(rows)))
    for (const { slot, last, isConstant } of watches)
      if (isConstant ? values[slot] !== last : values[slot]! < last) return true
    return false
  }

  /** A quarter goes at once, the rarest and oldest first, so that a flood of noise costs little. */
  private forgetRarest(): void {
    const byRows = [...this.kinds].sort(([, a], [, b]) => a.rows.length - b.rows.length)
    for (const [id] of byRows.slice(0, MAX_KINDS / 4)) this.kinds.delete(id)
  }
}
