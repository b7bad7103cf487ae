// M4 reduction: a line through the first, last, lowest and highest point of each pixel column looks
// the same as one through all points, so no spike is ever lost.
import { toValue, type NonFinite, type Trace } from './model'

/** A column's numbers: four points of x, y and log offset each, then the sums for its mean. */
const FIRST = 0
const LOWEST = 3
const HIGHEST = 6
const LAST = 9
const COUNT = 12
const SUM_X = 13
const SUM_Y = 14
const WIDTH = 15
const RISING = [FIRST, LOWEST, HIGHEST, LAST]
const FALLING = [FIRST, HIGHEST, LOWEST, LAST]

export type Reduced = Pick<Trace, 'x' | 'y' | 'offset' | 'means' | 'nonFinite'>

export interface PointLayout {
  stride: number
  x: number
  y: number
  offset: number
}

export class ColumnReducer {
  readonly columnWidth: number
  /** One more column on each side takes the nearest point outside, so the line runs to the edge. */
  private readonly columns: Float64Array
  private readonly nonFinite = new Map<number, Trace['nonFinite'][number]>()

  constructor(
    private readonly from: number,
    private readonly to: number,
    private readonly count: number,
  ) {
    this.columnWidth = (to - from) / count || 1
    this.columns = new Float64Array((count + 2) * WIDTH).fill(NaN)
  }

  add(x: number, y: number, offset: number): void {
    if (!(x >= this.from && x <= this.to)) {
      if (Number.isFinite(x) && Number.isFinite(y)) this.addNeighbour(x, y, offset)
      return
    }
    const at = this.columnOf(x)
    if (Number.isFinite(y)) {
      this.shape(at, x, y, offset)
      this.weigh(at, x, y, 1)
    } else if (!this.nonFinite.has(at)) {
      this.nonFinite.set(at, { x, value: toValue(y) as NonFinite, offset })
    }
  }

  /**
   * Adds the points from `start` on for as long as they are finite, go forward and stay in one column.
   * Returns where it stopped. Each point is `stride` numbers, with its x, y and offset at these places.
   */
  addWhileInColumn(points: Float64Array, start: number, layout: PointLayout): number {
    const { stride, x: xAt, y: yAt, offset: offsetAt } = layout
    const { from, columnWidth } = this
    const first = points[start + xAt]!
    if (!(first >= from && first <= this.to)) return start
    // A hair short of the column's end, so that rounding never takes a point of the next.
    const edge = from + (Math.floor((first - from) / columnWidth) + 1 - 1e-6) * columnWidth
    const end = Math.min(this.to, edge)
    let [lowest, highest, low, high] = [start, start, Infinity, -Infinity]
    let [sumX, sumY, last, at] = [0, 0, first, start]
    for (; at < points.length; at += stride) {
      const x = points[at + xAt]!
      const y = points[at + yAt]!
      if (!(x >= last && x <= end && Number.isFinite(y))) break
      if (y < low) {
        low = y
        lowest = at
      }
      if (y > high) {
        high = y
        highest = at
      }
      sumX += x
      sumY += y
      last = x
    }
    if (at === start) return start
    const column = this.columnOf(first)
    for (const one of [start, lowest, highest, at - stride])
      this.shape(column, points[one + xAt]!, points[one + yAt]!, points[one + offsetAt]!)
    this.addSums(column, sumX, sumY, (at - start) / stride)
    return at
  }

  /** For a finite point within the range. */
  addToShape(x: number, y: number, offset: number): void {
    this.shape(this.columnOf(x), x, y, offset)
  }

  /** Counts `weight` points whose mean is (x, y). */
  addToMean(x: number, y: number, weight: number): void {
    this.weigh(this.columnOf(x), x, y, weight)
  }

  private shape(at: number, x: number, y: number, offset: number): void {
    const { columns } = this
    if (!(columns[at + FIRST]! <= x)) this.put(at + FIRST, x, y, offset)
    if (!(columns[at + LAST]! > x)) this.put(at + LAST, x, y, offset)
    if (!(columns[at + LOWEST + 1]! <= y)) this.put(at + LOWEST, x, y, offset)
    if (!(columns[at + HIGHEST + 1]! >= y)) this.put(at + HIGHEST, x, y, offset)
  }

  private weigh(at: number, x: number, y: number, weight: number): void {
    this.addSums(at, x * weight, y * weight, weight)
  }

  private addSums(at: number, sumX: number, sumY: number, weight: number): void {
    const { columns } = this
    if (Number.isNaN(columns[at + COUNT])) columns.fill(0, at + COUNT, at + WIDTH)
    columns[at + COUNT]! += weight
    columns[at + SUM_X]! += sumX
    columns[at + SUM_Y]! += sumY
  }

  result(): Reduced {
    const { columns } = this
    const reduced: Reduced = {
      x: [],
      y: [],
      offset: [],
      means: { x: [], y: [], count: [] },
      nonFinite: [...this.nonFinite.values()],
    }
    for (let at = 0; at < columns.length; at += WIDTH) {
      if (Number.isNaN(columns[at + FIRST]) && Number.isNaN(columns[at + COUNT])) continue
      for (const slot of columns[at + LOWEST]! <= columns[at + HIGHEST]! ? RISING : FALLING) {
        const x = columns[at + slot]!
        const y = columns[at + slot + 1]!
        if (Number.isNaN(x) || (x === reduced.x.at(-1) && y === reduced.y.at(-1))) continue
        reduced.x.push(x)
        reduced.y.push(y)
        reduced.offset.push(columns[at + slot + 2]!)
      }
      const count = columns[at + COUNT]!
      if (!(count > 0) || !Number.isFinite(columns[at + SUM_Y])) continue
      reduced.means.x.push(columns[at + SUM_X]! / count)
      reduced.means.y.push(columns[at + SUM_Y]! / count)
      reduced.means.count.push(count)
    }
    return reduced
  }

  private addNeighbour(x: number, y: number, offset: number): void {
    const at = x < this.from ? 0 : (this.count + 1) * WIDTH
    const isFurther = x < this.from ? this.columns[at]! > x : this.columns[at]! <= x
    if (!isFurther) this.put(at, x, y, offset)
  }

  private columnOf(x: number): number {
    return (Math.min(Math.floor((x - this.from) / this.columnWidth), this.count - 1) + 1) * WIDTH
  }

  private put(at: number, x: number, y: number, offset: number): void {
    this.columns[at] = x
    this.columns[at + 1] = y
    this.columns[at + 2] = offset
  }
}
