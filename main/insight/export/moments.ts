// Lines up the points of a run's metrics as rows: one for each moment at which something was logged.
import type { LogPlace } from '@shared/model'
import { groupBy } from '../../model/group-by'
import { EPOCH, NO_POINTS, OFFSET, STRIDE, TIME, VALUE } from '../../model/points'
import { stepAt } from '../../model/steps'
import type { Metric } from '../series/metric'
import type { Part } from '../series/parts'

/** What is not known is NaN. */
export interface Moment {
  attempt: number
  superseded: boolean
  step: number
  /** The run has no counter finer than the epoch. */
  stepIsEpoch: boolean
  epoch: number
  time: number
  values: Map<Metric, number>
  /** The lines of kept logs that printed it. */
  lines: LogPlace[]
}

export interface PointSource {
  metrics: Metric[]
  pointsOf(part: Part): Iterable<Float64Array>
  holdsDict(line: LogPlace): boolean
}

/** The scalars of one step are written one after the other, each with its own time. */
const SAME_MOMENT_MS = 1000

class PointIterator {
  private points: Float64Array = NO_POINTS
  private at = 0
  step = NaN
  isDone = false

  constructor(
    readonly metric: Metric,
    readonly part: Part,
    private readonly chunks: Iterator<Float64Array>,
  ) {
    this.advance()
  }

  get(column: number): number {
    return this.points[this.at + column]!
  }

  get isSuperseded(): boolean {
    return this.step >= this.part.supersededFrom
  }

  advance(): void {
    do {
      this.at += STRIDE
      if (this.at >= this.points.length) {
        const next = this.chunks.next()
        this.isDone = next.done ?? false
        if (next.done) return
        this.points = next.value
        this.at = 0
      }
      this.step = stepAt(this.part.clock, this.points, this.at)
    } while (this.step <= this.part.after)
  }
}

/** A log goes by its lines. Other files go by step, since they may hold one metric after another. */
function order(a: PointIterator, b: PointIterator): number {
  const steps = a.step - b.step
  const offsets = a.get(OFFSET) - b.get(OFFSET) || 0
  if (a.part.stream.keepsText) return offsets || steps || 0
  return Number.isNaN(steps) ? offsets : steps
}

function* momentsOfStream(all: PointIterator[]): Generator<Moment, undefined> {
  const open = () => all.filter((cursor) => !cursor.isDone)
  for (let cursors = open(); cursors.length > 0; cursors = open()) {
    const first = cursors.reduce((best, next) => (order(next, best) < 0 ? next : best))
    const { step, isSuperseded, part } = first
    const together = cursors.filter(
      (cursor) =>
        order(cursor, first) === 0 &&
        Object.is(cursor.step, step) &&
        cursor.isSuperseded === isSuperseded,
    )
    const moment: Moment = {
      attempt: part.attempt,
      superseded: isSuperseded,
      step,
      stepIsEpoch: part.clock.kind === 'epochs' && step === first.get(EPOCH),
      epoch: NaN,
      time: NaN,
      values: new Map(),
      lines: part.stream.keepsText ? [{ log: part.stream.id, offset: first.get(OFFSET) }] : [],
    }
    for (const cursor of together) {
      moment.values.set(cursor.metric, cursor.get(VALUE))
      moment.epoch = either(moment.epoch, cursor.get(EPOCH))
      moment.time = either(moment.time, cursor.get(TIME))
      cursor.advance()
    }
    yield moment
  }
}

const either = (first: number, second: number) => (Number.isNaN(first) ? second : first)

function* inOrderOfSteps(streams: Iterator<Moment, undefined>[]): Generator<Moment> {
  const heads = streams.map((stream) => ({ stream, moment: stream.next().value }))
  const rank = ({ step }: Moment) => either(step, -Infinity)
  for (;;) {
    let first: (typeof heads)[number] | undefined
    for (const head of heads)
      if (head.moment && (!first || rank(head.moment) < rank(first.moment!))) first = head
    if (!first) return
    yield first.moment!
    first.moment = first.stream.next().value
  }
}

/** A table or a block of lines is one moment. Two printed dicts are two, each with its own text. */
function belongTogether(row: Moment, next: Moment, { holdsDict }: PointSource): boolean {
  return (
    Object.is(row.step, next.step) &&
    row.stepIsEpoch === next.stepIsEpoch &&
    row.superseded === next.superseded &&
    !(Math.abs(row.epoch - next.epoch) > 0) &&
    !(Math.abs(row.time - next.time) > SAME_MOMENT_MS) &&
    ![...next.values.keys()].some((metric) => row.values.has(metric)) &&
    !(row.lines.some(holdsDict) && next.lines.some(holdsDict))
  )
}

/** A sample counts itself, and that count must not pass for a step of training. */
export function* samplesOf(source: PointSource): Generator<Moment> {
  for (const moment of momentsOf(source))
    yield { ...moment, attempt: NaN, superseded: false, step: NaN, epoch: NaN, lines: [] }
}

export const isSample = ({ attempt }: Moment): boolean => Number.isNaN(attempt)

/** Attempt by attempt. It holds one chunk of each series at a time. */
export function* momentsOf(source: PointSource): Generator<Moment> {
  const parts = source.metrics.flatMap((metric) => metric.parts.map((part) => ({ metric, part })))
  const attempts = [...groupBy(parts, ({ part }) => part.attempt)].sort(([a], [b]) => a - b)
  for (const [, own] of attempts) {
    const cursors = own.map(
      ({ metric, part }) =>
        new PointIterator(metric, part, source.pointsOf(part)[Symbol.iterator]()),
    )
    const streams = [...groupBy(cursors, ({ part }) => part.stream.id).values()]
    let row: Moment | undefined
    for (const next of inOrderOfSteps(streams.map(momentsOfStream))) {
      if (row && belongTogether(row, next, source)) {
        for (const [metric, value] of next.values) row.values.set(metric, value)
        row.epoch = either(row.epoch, next.epoch)
        row.time = either(row.time, next.time)
        row.lines.push(...next.lines)
      } else {
        if (row) yield row
        row = next
      }
    }
    if (row) yield row
  }
}
