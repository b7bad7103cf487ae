// Tells a job that goes on from where another stopped from one that starts over in its folder.
import { traitsOf } from '../../model/format-traits'
import { COUNT, FIRST, LAST } from '../../model/outline'
import { VALUE } from '../../model/points'
import { metricIdentity } from '../../model/roles'
import type { StoredSeries } from '../../model/series'
import { stepAt } from '../../model/steps'
import type { StreamAttempt } from './attempts'

interface Attempts {
  /** Of every lane. */
  streamAttempts(): StreamAttempt[]
}

/** A checkpoint may lie a little past the last step that was logged. */
const SLACK_INTERVALS = 2

function curvesOf(run: Attempts) {
  return run.streamAttempts().flatMap(({ stream, clock, series, number }) =>
    series
      .filter(({ split }) => split !== 'eval' && split !== 'test')
      .map((one: StoredSeries) => ({
        stream,
        number,
        identity: metricIdentity(one),
        countsEpochs: clock.kind === 'epochs',
        count: one.outline[COUNT]!,
        firstValue: one.outline[FIRST + VALUE]!,
        from: stepAt(clock, one.outline, FIRST),
        to: stepAt(clock, one.outline, LAST),
      })),
  )
}

export function continues(earlier: Attempts, later: Attempts): boolean {
  const before = curvesOf(earlier)
  const pairs = curvesOf(later)
    .map((own) => ({
      own,
      twins: before.filter(
        (one) => one.identity === own.identity && one.countsEpochs === own.countsEpochs,
      ),
    }))
    .filter(({ own, twins }) => twins.length > 0 && own.count > 1)
    .sort((a, b) => b.own.count - a.own.count)

  // A file that holds the whole history starts at the first step, whoever wrote it last.
  const fresh = pairs.find(
    ({ own }) => !own.stream.predatesRun && !traitsOf(own.stream).isSnapshot && own.number === 0,
  )
  if (fresh) {
    const { own, twins } = fresh
    const interval = (own.to - own.from) / (own.count - 1)
    const reached = Math.max(...twins.map(({ to }) => to))
    const isMidway =
      own.from > Math.min(...twins.map(({ from }) => from)) && own.from > 1.5 * interval
    return isMidway && own.from <= reached + SLACK_INTERVALS * interval
  }
  // It only added to the earlier job's file, whose rows it then has as its first.
  return pairs.some(
    ({ own, twins }) =>
      own.number === 0 &&
      twins.some(
        (one) =>
          one.stream.path === own.stream.path &&
          one.firstValue === own.firstValue &&
          one.from === own.from,
      ) &&
      pairs.some(
        (other) => other.own.stream === own.stream && twins.every(({ to }) => to < other.own.to),
      ),
  )
}
