// Where a chart marks each restart, and from which step it says that the run went on.
import { formatCount } from '@shared/display'
import type { Curve } from '@shared/model'
import type { Restart } from '../../model/digest'
import { COUNT, FIRST } from '../../model/outline'
import { NO_POINTS, OFFSET, STRIDE } from '../../model/points'
import { roleOf } from '../../model/roles'
import type { StoredSeries } from '../../model/series'
import { known, stepAt } from '../../model/steps'
import type { StreamAttempt } from './attempts'
import type { PlaceOnAxis } from './axes'
import type { ChunksOf } from './parts'

interface Stored {
  chunksOf: ChunksOf
  logText(log: number, from: number, to: number): string
}

/** "Resuming from out/checkpoint-100", "Continuing training from global step 100". */
const RESUME_LINE = /resum|restor|continuing|load.*(?:checkpoint|ckpt)/i
const STATED_STEP = /(?:step|iter(?:ation)?|epoch|checkpoint|ckpt)s?[\W_]{0,3}(\d+(?:,\d{3})*)/gi
const TEXT_READ = 16_384
/** Each look at the log unpacks a chunk of it, for every chart. */
const MOST_ATTEMPTS_READ = 30

const isLoss = ({ key, split }: StoredSeries) => Number(roleOf(key, split) === 'train_loss')

/**
 * The first step of the attempt's training loss, and the steps between its points. A denser series,
 * such as the epoch, may be logged at evaluations too, so it serves only where there is no loss.
 */
function cadenceOf({ clock, series }: StreamAttempt, { chunksOf }: Stored) {
  const [lead] = series
    .filter(({ split }) => split !== 'eval' && split !== 'test')
    .sort((a, b) => isLoss(b) - isLoss(a) || b.outline[COUNT]! - a.outline[COUNT]!)
  const points = (lead && chunksOf(lead.id)[0]?.points()) ?? NO_POINTS
  const step = (index: number) =>
    index * STRIDE < points.length ? stepAt(clock, points, index * STRIDE) : NaN
  // A trainer may log its first step out of turn, so the second gap is the better witness.
  const interval = known(step(2) - step(1)) ?? known(step(1) - step(0))
  return { first: step(0), isFirstInTurn: !(step(1) - step(0) < (interval ?? 0)), interval }
}

/** The steps that the lines before an attempt's first point say it resumes from. */
function statedSteps({ stream, series }: StreamAttempt, { logText }: Stored): number[] {
  if (!stream.keepsText || series.length === 0) return []
  const end = Math.min(...series.map(({ outline }) => outline[FIRST + OFFSET]!))
  return logText(stream.id, Math.max(0, end - TEXT_READ), end)
    .split(/[\r\n]+/)
    .filter((line) => RESUME_LINE.test(line))
    .flatMap((line) => [...line.matchAll(STATED_STEP)])
    .map(([, digits]) => Number(digits!.replaceAll(',', '')))
}

/**
 * The checkpoint's step, which lies up to one logging interval before the attempt's first point.
 * Unless the log names it, it is taken to be a logging step. A trainer that counts from zero logs
 * the checkpoint's own step again. Null where the points are too few to tell.
 */
function resumedFrom(
  streamAttempts: StreamAttempt[],
  index: number,
  stored: Stored,
): number | null {
  const streamAttempt = streamAttempts[index]!
  const { restartStep } = streamAttempt
  const own = cadenceOf(streamAttempt, stored)
  const interval = own.interval ?? cadenceOf(streamAttempts[index - 1]!, stored).interval
  const stated = (
    streamAttempts.length <= MOST_ATTEMPTS_READ ? statedSteps(streamAttempt, stored) : []
  ).filter((step) => step <= restartStep && step >= restartStep - (interval ?? 1))
  if (stated.length > 0) return Math.min(...stated)
  if (streamAttempts[0]!.stream.digest.progress.countsFromZero) return restartStep
  if (interval === null) return null
  const inferred = own.first - (own.isFirstInTurn ? interval : 1)
  if (!(inferred < restartStep)) return restartStep
  return inferred < cadenceOf(streamAttempts[0]!, stored).first ? null : inferred
}

export function resumeMarks(
  streamAttempts: StreamAttempt[],
  place: PlaceOnAxis,
  stored: Stored,
): Curve['restarts'] {
  return streamAttempts.flatMap(({ restart, restartStep, fromZero, clock }, index) => {
    if (!restart) return []
    const xOf = ({ step, epoch, index, time }: Restart) => {
      const point = Float64Array.of(NaN, step ?? NaN, epoch ?? NaN, index ?? NaN, time ?? NaN)
      return known(place(clock, point, 0, NaN))
    }
    const mark = (x: number | null, label: string) => (x === null ? [] : [{ x, label }])
    if (fromZero || Number.isNaN(restartStep)) return mark(xOf(restart), 'restarted')

    const step = resumedFrom(streamAttempts, index, stored)
    if (step === null) return mark(xOf(restart), 'resumed')
    const checkpoint = {
      step,
      epoch: clock.kind === 'epochs' ? step : clock.kind === 'fractional' ? null : restart.epoch,
      index: (restart.index ?? clock.stepsPerEpoch ?? NaN) - (restartStep - step),
      time: restart.time,
    }
    return mark(xOf(checkpoint) ?? xOf(restart), `resumed at ${formatCount(step)}`)
  })
}
