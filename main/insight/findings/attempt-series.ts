// A metric's points by index. Chunks are decoded only when they are needed.
import { formatCount, formatValue } from '@shared/display'
import type { LogPlace } from '@shared/model'
import { COUNT, FIRST, LAST, LOWEST, type Outline } from '../../model/outline'
import { EPOCH, INDEX, OFFSET, STEP, STRIDE, TIME, VALUE } from '../../model/points'
import type { Chunk } from '../../model/series'
import { stepAt } from '../../model/steps'
import type { Stream } from '../../model/stream'
import type { Part } from '../series/parts'

export interface SeriesPiece {
  part: Part
  chunk: Chunk
  outline: Outline
  /** The index of its first point, and of the point after its last. */
  from: number
  to: number
  points: Float64Array | null
}

/** `mayHold` says from an outline whether any of its points could pass. */
export interface ValueTest {
  holds(value: number): boolean
  mayHold(outline: Outline): boolean
}

export class AttemptSeries {
  readonly pieces: SeriesPiece[] = []
  count = 0
  private recent: SeriesPiece | undefined

  constructor(readonly key: string) {}

  append(part: Part, chunks: Chunk[]): void {
    for (const chunk of chunks) {
      const from = this.count
      this.count += chunk.outline[COUNT]!
      this.pieces.push({ part, chunk, outline: chunk.outline, from, to: this.count, points: null })
    }
  }

  dropLastPoint(): void {
    const last = this.pieces.at(-1)!
    last.points ??= last.chunk.points()
    last.to = --this.count
    if (last.from === last.to) this.pieces.pop()
  }

  value(index: number): number {
    return this.read(index, VALUE)
  }

  time(index: number): number {
    return this.read(index, TIME)
  }

  epoch(index: number): number {
    return this.read(index, EPOCH)
  }

  offset(index: number): number {
    return this.read(index, OFFSET)
  }

  step(index: number): number {
    const piece = this.pieceOf(index)
    const slot = this.slotInOutline(piece, index)
    return slot === null
      ? stepAt(piece.part.clock, this.open(piece), (index - piece.from) * STRIDE)
      : stepAt(piece.part.clock, piece.outline, slot)
  }

  stream(index: number): Stream {
    return this.pieceOf(index).part.stream
  }

  /** Its times are when a follower saw each line, which depends on when it looked. */
  get isTimedByArrival(): boolean {
    const { digest, file } = this.stream(0)
    return digest.usesArrivalTime && file.marksOffset === null
  }

  attempt(index: number): number {
    return this.pieceOf(index).part.attempt
  }

  /** The step from which a resume replaced the points, if this one is among them. */
  replacedFrom(index: number): number | null {
    const { supersededFrom } = this.pieceOf(index).part
    return this.step(index) >= supersededFrom ? supersededFrom : null
  }

  place(index: number): LogPlace | null {
    const { id, keepsText } = this.stream(index)
    return keepsText ? { log: id, offset: this.offset(index) } : null
  }

  /** Names a point by what was printed beside it, since a later line may revise a derived step. */
  name(index: number): string {
    const step = this.read(index, STEP)
    const counters = Number.isNaN(step) ? [this.epoch(index), this.read(index, INDEX)] : [step]
    const printed = counters.filter(Number.isFinite).join('/')
    return `${this.attempt(index)}:${printed || `#${index}`}`
  }

  /** In words: "step 1,200" or "epoch 7". */
  where(index: number): string {
    const { series, clock } = this.pieceOf(index).part
    const [step, epoch] = [this.step(index), this.epoch(index)]
    const countsEpochs = series.byEpoch || clock.kind === 'epochs' || Number.isNaN(step)
    if (countsEpochs && Number.isFinite(epoch)) return `epoch ${formatValue(epoch)}`
    return Number.isNaN(step) ? `point ${formatCount(index + 1)}` : `step ${formatCount(step)}`
  }

  /** The finite values of the points from `from` up to `to`. */
  values(from: number, to: number): number[] {
    const values: number[] = []
    for (let index = Math.max(0, from); index < Math.min(to, this.count); index++) {
      const value = this.value(index)
      if (Number.isFinite(value)) values.push(value)
    }
    return values
  }

  /** The first of the points with the lowest finite value, or -1. */
  lowest(): number {
    const lowestOf = ({ outline }: SeriesPiece) => outline[LOWEST + VALUE]!
    let [best, least] = [-1, Infinity]
    const pieces = this.pieces.filter((piece) => Number.isFinite(lowestOf(piece)))
    for (const piece of pieces.sort((a, b) => lowestOf(a) - lowestOf(b))) {
      // An outline may count a last point that was dropped, so it is only a bound.
      if (lowestOf(piece) >= least) break
      for (let index = piece.from; index < piece.to; index++) {
        const value = this.value(index)
        if (Number.isFinite(value) && value < least) [best, least] = [index, value]
      }
    }
    return best
  }

  /** The first point from `from` on that passes, or -1. */
  find(test: ValueTest, from: number): number {
    for (let index = from; index < this.count;) {
      const { outline, to } = this.pieceOf(index)
      if (test.mayHold(outline)) {
        for (; index < to; index++) if (test.holds(this.value(index))) return index
      }
      index = to
    }
    return -1
  }

  /** The last point from `from` up to `to` that passes, or -1. */
  findLast(test: ValueTest, from: number, to: number): number {
    for (let index = Math.min(to, this.count) - 1; index >= from;) {
      const piece = this.pieceOf(index)
      const first = Math.max(from, piece.from)
      if (test.mayHold(piece.outline)) {
        for (; index >= first; index--) if (test.holds(this.value(index))) return index
      }
      index = first - 1
    }
    return -1
  }

  /** The last point whose step, time or offset is at most `limit`, or -1. */
  lastUpTo(measure: 'step' | 'time' | 'offset', limit: number): number {
    const piece = this.pieces.findLast(({ from }) => this[measure](from) <= limit)
    if (!piece) return -1
    let [low, high] = [piece.from, piece.to]
    while (high - low > 1) {
      const middle = (low + high) >> 1
      if (this[measure](middle) <= limit) low = middle
      else high = middle
    }
    return low
  }

  private read(index: number, column: number): number {
    const piece = this.pieceOf(index)
    const slot = this.slotInOutline(piece, index)
    return slot === null
      ? this.open(piece)[(index - piece.from) * STRIDE + column]!
      : piece.outline[slot + column]!
  }

  private slotInOutline(piece: SeriesPiece, index: number): number | null {
    if (piece.points) return null
    if (index === piece.from) return FIRST
    return index === piece.to - 1 ? LAST : null
  }

  private open(piece: SeriesPiece): Float64Array {
    return (piece.points ??= piece.chunk.points())
  }

  private pieceOf(index: number): SeriesPiece {
    const { recent, pieces } = this
    if (recent && index >= recent.from && index < recent.to) return recent
    let [low, high] = [0, pieces.length]
    while (high - low > 1) {
      const middle = (low + high) >> 1
      if (pieces[middle]!.from <= index) low = middle
      else high = middle
    }
    return (this.recent = pieces[low]!)
  }
}
