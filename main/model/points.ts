/** What was printed for one value. Whatever was not printed is NaN. */
export interface Point {
  value: number
  /** A counter that runs through the whole training. */
  step: number
  epoch: number
  /** A counter printed beside an epoch. The stream's clock says whether it restarts each epoch. */
  index: number
  /** Whole milliseconds. */
  time: number
  /** The byte of the stream at which the point's line or record starts. */
  offset: number
}

/** Points lie side by side in one Float64Array, each in this order. */
export const VALUE = 0
export const STEP = 1
export const EPOCH = 2
export const INDEX = 3
export const TIME = 4
export const OFFSET = 5
export const STRIDE = 6

export const NO_POINTS = new Float64Array(0)

export function pointAt(points: Float64Array, at: number): Point {
  return {
    value: points[at + VALUE]!,
    step: points[at + STEP]!,
    epoch: points[at + EPOCH]!,
    index: points[at + INDEX]!,
    time: points[at + TIME]!,
    offset: points[at + OFFSET]!,
  }
}

/** A spread would give it a shape of its own, which slows all the code that compares points. */
export function copyOf({ value, step, epoch, index, time, offset }: Point): Point {
  return { value, step, epoch, index, time, offset }
}

/** Writing over a point costs nothing, where a new one is seven allocations. */
export function overwrite(point: Point, other: Point): void {
  point.value = other.value
  point.step = other.step
  point.epoch = other.epoch
  point.index = other.index
  point.time = other.time
  point.offset = other.offset
}

export function joinPoints(first: Float64Array, second: Float64Array): Float64Array {
  if (first.length === 0) return second
  if (second.length === 0) return first
  const joined = new Float64Array(first.length + second.length)
  joined.set(first)
  joined.set(second, first.length)
  return joined
}

/** Points of one step keep their order. */
export function sortedByStep(points: Float64Array): Float64Array {
  const starts = Array.from({ length: points.length / STRIDE }, (_, index) => index * STRIDE)
  starts.sort((a, b) => points[a + STEP]! - points[b + STEP]!)
  return points.map((_, at) => points[starts[Math.floor(at / STRIDE)]! + (at % STRIDE)]!)
}

export class PointBuffer {
  private numbers = new Float64Array(STRIDE * 4)
  private used = 0

  push(point: Point): void {
    if (this.used === this.numbers.length) {
      const larger = new Float64Array(this.used * 2)
      larger.set(this.numbers)
      this.numbers = larger
    }
    const { numbers, used } = this
    numbers[used + VALUE] = point.value
    numbers[used + STEP] = point.step
    numbers[used + EPOCH] = point.epoch
    numbers[used + INDEX] = point.index
    numbers[used + TIME] = point.time
    numbers[used + OFFSET] = point.offset
    this.used += STRIDE
  }

  clear(): void {
    this.used = 0
  }

  get points(): Float64Array {
    return this.numbers.subarray(0, this.used)
  }
}

/** Times below this count from the stream's own start, as a bar's elapsed time does; it is in 1973. */
const EARLIEST_DATE = 1e11

export const isDate = (time: number | null): time is number =>
  time !== null && time >= EARLIEST_DATE
