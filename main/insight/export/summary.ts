// The few numbers that a script polling a run wants.
import { toValue, type Role, type Value } from '@shared/model'
import { median } from '@shared/statistics'
import { known } from '../../model/steps'
import { factorBetween, unitOf } from '../series/units'
import { isSample, type Moment } from './moments'
import { columnNames, rowOf, type ExportedRun } from './rows'

const RECENT = 5
const MAX_SAMPLE = 200_000

/** All values, or an evenly spaced sample once there are too many. */
class Sample {
  values: number[] = []
  private seen = 0
  private stride = 1

  add(value: number | undefined): void {
    if (known(value) === null || this.seen++ % this.stride !== 0) return
    if (this.values.push(value!) < MAX_SAMPLE) return
    this.values = this.values.filter((_, at) => at % 2 === 0)
    this.stride *= 2
  }
}

class Mean {
  private sum = 0
  private count = 0

  add(value: number): void {
    if (!Number.isFinite(value)) return
    this.sum += value
    this.count++
  }

  get value(): number | null {
    return known(this.sum / this.count)
  }
}

function remember(recent: Value[], value: number | undefined): void {
  if (value !== undefined && recent.push(toValue(value)) > RECENT) recent.shift()
}

function secondsPerStep(earlier: Moment | undefined, later: Moment): number {
  if (earlier?.attempt !== later.attempt || later.stepIsEpoch) return NaN
  return (later.time - earlier.time) / 1000 / (later.step - earlier.step)
}

/** The trainer's own measure if it prints one, and otherwise the time between logged steps. */
function stepTimeOf({ detail }: ExportedRun, printed: Sample, measured: Sample) {
  const series = detail.headline.find(({ role }) => role === 'step_time')
  if (series && printed.values.length > 0) {
    const unit = unitOf(series)
    const factor = factorBetween(unit, 's')
    return {
      medianStepTime: median(printed.values) * factor,
      stepTimeUnit: factor === 1 ? unit : 's',
      stepTimeFrom: series.key,
    }
  }
  const seconds = median(measured.values)
  return seconds > 0
    ? { medianStepTime: seconds, stepTimeUnit: 's', stepTimeFrom: 'clock' }
    : { medianStepTime: null, stepTimeUnit: null, stepTimeFrom: null }
}

/** Yields nothing but empty text, so that whoever drives it can pause between rows. */
function* summarize(run: ExportedRun): Generator<string, object> {
  const leader = (role: Role) => run.metrics.find((one) => one.role === role && !one.hidden)!
  const [loss, reward, stepTime] = [leader('train_loss'), leader('reward'), leader('step_time')]
  const counts = { rows: 0, points: 0, supersededPoints: 0, metrics: run.metrics.length }
  const recent = { epochs: [] as Value[], losses: [] as Value[], rewards: [] as Value[] }
  const printed = new Sample()
  const measured = new Sample()
  const means = new Map(run.samples?.map(({ key }) => [key, new Mean()]))
  let latest: Moment | undefined
  let lastTimed: Moment | undefined

  for (const moment of run.moments()) {
    yield ''
    if (isSample(moment)) {
      for (const [{ key }, value] of moment.values) means.get(key)?.add(value)
      continue
    }
    counts.rows++
    counts.points += moment.values.size
    if (moment.superseded) {
      counts.supersededPoints += moment.values.size
      continue
    }
    latest = moment
    if (Number.isFinite(moment.epoch) && moment.epoch !== recent.epochs.at(-1))
      remember(recent.epochs, moment.epoch)
    remember(recent.losses, moment.values.get(loss))
    remember(recent.rewards, moment.values.get(reward))
    printed.add(moment.values.get(stepTime))
    if (Number.isFinite(moment.time + moment.step)) {
      measured.add(secondsPerStep(lastTimed, moment))
      lastTimed = moment
    }
  }

  const { id, name, state, ending, cause, step, totalSteps, attempts, results } = run.detail
  return {
    id,
    name,
    state,
    ending,
    cause,
    step,
    totalSteps,
    counts: { ...counts, attempts },
    latest: latest ? rowOf(run, latest, columnNames(run)) : null,
    ...recent,
    ...stepTimeOf(run, printed, measured),
    results,
    ...(run.samples && {
      system: run.detail.system.map(({ key, unit, count, last, min, max }) => {
        return { key, unit, count, last, min, max, mean: means.get(key)?.value ?? null }
      }),
    }),
  }
}

/** One object for one run, and an array for several. */
export function* summaryText(runs: ExportedRun[]): Generator<string> {
  const summaries: object[] = []
  for (const run of runs) summaries.push(yield* summarize(run))
  yield `${JSON.stringify(runs.length === 1 ? summaries[0] : summaries, null, 2)}\n`
}
