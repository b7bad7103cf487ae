// Chooses the runs of a sweep whose numbers can be set against each other.
import type { Direction, Directions } from '@shared/comparison'
import { formatSetting, plural } from '@shared/display'
import { isLive, type Setting } from '@shared/model'
import { splitColumn, type Column } from '@shared/run-table'
import { median, quantile } from '@shared/statistics'
import { metricIn } from '../table/profile'
import { cellReader, testStandsInFor, type ListedRun } from '../table/run-cells'
import { factorsOf } from './factors'

export interface Trial {
  run: ListedRun
  /** NaN if it is not finite. */
  result: number
}

const LEAST_RUNS = 4
/** So many times the median, and so many quartile ranges above it. More times if it may only be slow. */
const DIVERGED = { times: 5, timesIfFalling: 100, ranges: 10 }

function divergenceTest(
  trials: Trial[],
  metric: string,
  direction: Direction,
): (trial: Trial) => boolean {
  const finite = trials.map(({ result }) => result).filter(Number.isFinite)
  const [usual, range] = [median(finite), quantile(finite, 0.75) - quantile(finite, 0.25)]
  return ({ run, result }) => {
    if (Number.isNaN(result) || run.summary.ending === 'nan') return true
    const [, , last, lowest] = metricIn(run.profile, metric) ?? []
    const hasRisen = Number(last) > 2 * Number(lowest ?? NaN)
    const limit = Math.max(
      DIVERGED[hasRisen ? 'times' : 'timesIfFalling'] * usual,
      usual + DIVERGED.ranges * range,
    )
    return direction === 'lower' && usual > 0 && result > limit
  }
}

/** With a value that all the diverged runs have, and few of the others. */
function aboutDiverged(diverged: Trial[], others: Trial[]): string {
  const valueIn = ({ run }: Trial, id: string): Setting => run.profile.settings[id] ?? null
  const ids = factorsOf([...diverged, ...others].map(({ run }) => run.profile.settings)).map(
    ({ settings }) => settings[0]!,
  )
  const cause = ids.find((id) => {
    const isAlike = (trial: Trial) => valueIn(trial, id) === valueIn(diverged[0]!, id)
    return (
      diverged.length > 1 &&
      diverged.every(isAlike) &&
      others.filter(isAlike).length < diverged.length
    )
  })
  const shared = cause ? `, all with ${cause} ${formatSetting(valueIn(diverged[0]!, cause))}` : ''
  return `Left out: ${plural(diverged.length, 'run')} that diverged${shared}.`
}

/** A run that stopped early has a worse number for that reason alone. */
function hasFinished({ run }: Trial): boolean {
  const { state } = run.summary
  return !isLive(state) && state !== 'failed' && state !== 'cancelled'
}

export function trialsOf(
  runs: ListedRun[],
  column: Column,
  directions: Directions,
  direction: Direction,
) {
  const [, metric] = splitColumn(column)
  const read = cellReader(column, directions)
  const isTest = testStandsInFor(metric)
  // A run that was never finite has the metric, but no best.
  const measured = runs
    .filter((run) => read(run) !== null || metricIn(run.profile, metric))
    .map((run): Trial => ({ run, result: typeof read(run) === 'number' ? Number(read(run)) : NaN }))
  const ofValidation = measured.filter(({ run }) => !isTest(run))
  const comparable = ofValidation.length > 0 ? ofValidation : measured
  const hasDiverged = divergenceTest(comparable, metric, direction)
  const diverged = comparable.filter(hasDiverged)
  const sound = comparable.filter((trial) => !hasDiverged(trial))
  const finished = sound.filter(hasFinished)
  const trials = finished.length >= LEAST_RUNS ? finished : sound
  const lacking = runs.length - comparable.length
  const cutShort = plural(sound.length - finished.length, 'run')
  const cautions = [
    diverged.length > 0 && aboutDiverged(diverged, sound),
    finished.length < sound.length &&
      (trials === finished
        ? `Left out: ${cutShort} that did not finish.`
        : `${cutShort} did not finish, and may be worse for that alone.`),
    lacking > 0 && `Left out: ${plural(lacking, 'run')} without this number.`,
  ]
  return { trials, diverged, cautions }
}
