// GPU-hours, energy and cost: so far, and when the run will have ended.
import { formatCount, formatDuration } from '@shared/display'
import type { Figure, TimeSplit } from '@shared/efficiency'
import { isLive, type RunOverview } from '@shared/model'
import { derived, factFigure, measured } from './figures'
import type { JoinedRun, RunningTime } from './running-time'
import type { StepTimes } from './step-times'

const LEAST_DOUBTFUL_SECONDS = 600

/** Whether the run was already training when it was added, so that its times start late. */
function wasAddedLate({ view, span }: JoinedRun): boolean {
  return view.stored.streams.some(
    ({ digest }) => digest.beganUntimed && digest.usesArrivalTime && digest.firstTime === span?.[0],
  )
}

const hasGuessedZone = ({ view }: JoinedRun) =>
  view.stored.streams.some(({ file }) => file.zone?.shifts.some(({ isGuess }) => isGuess))

/** Says which of a run's time is missing from what it spent, or may not belong to it. */
export function doubtsAboutTime(
  { parts, seconds }: RunningTime,
  stepTimes: StepTimes | null,
  split: TimeSplit | null,
): string[] {
  if (seconds === null) return []
  const notes: string[] = []
  if (parts.some(wasAddedLate)) {
    const steps = Math.round(stepTimes?.timedAttempts[0]!.untimed.before ?? 0)
    const estimate =
      stepTimes && steps > 1
        ? ` At its pace, the ${formatCount(steps)} steps before took about ${formatDuration(steps * stepTimes.pace)}.`
        : ''
    notes.push(
      `Its lines carry no times, so its time and cost count only from when it was added.${estimate}`,
    )
  }
  if (parts.some((part) => part.lacksAttempts || part.seconds === null))
    notes.push('Its time and cost leave out an attempt whose duration is not known.')
  if (parts.some((part) => part.goesBack))
    notes.push('Its times go back between two attempts, so its time and cost are too low.')
  if (parts.some(hasGuessedZone))
    notes.push(
      'Its stamps go back, as in a move to another time zone. The time that passed there is not known, and is taken to be under half an hour.',
    )
  // A silence that went to an evaluation or a checkpoint is explained.
  const silent = Math.min(
    parts.reduce((sum, part) => sum + part.silentSeconds, 0),
    split ? split.stalls + split.startUp : Infinity,
  )
  if (silent >= LEAST_DOUBTFUL_SECONDS)
    notes.push(
      `Its time and cost include ${formatDuration(silent)} without a line. The log does not tell a stall from a wait between attempts or a change of clock.`,
    )
  return notes
}

/**
 * Joined runs may differ in their number of GPUs. A number that the user states applies to all of
 * them.
 */
function meanGpus({ parts, seconds }: RunningTime, run: RunOverview, gpus: Figure): Figure {
  if (!seconds || gpus.value === null || run.facts.gpus?.source === 'user') return gpus
  const counts = parts.map(({ view }) => Number(view.facts().gpus?.value ?? gpus.value))
  if (counts.every((count) => count === gpus.value)) return gpus
  const gpuSeconds = parts.reduce((sum, part, at) => sum + (part.seconds ?? 0) * counts[at]!, 0)
  const source = `the mean over time of ${counts.join(', then ')}`
  return measured(gpus.label, 'count', gpuSeconds / seconds, source)
}

function describeRunning({ parts, waitedSeconds }: RunningTime): string {
  const start = parts.some(wasAddedLate) ? 'when it was added' : 'its start'
  const waits = waitedSeconds >= 1 ? `, less ${formatDuration(waitedSeconds)} between attempts` : ''
  return `from ${start} to its end, or to now${waits}`
}

export function spendingOf(run: RunOverview, running: RunningTime, gpus: Figure, power: Figure) {
  const elapsed = measured(
    'Running time',
    'seconds',
    running.seconds,
    describeRunning(running),
    "the run's duration",
  )
  const left = isLive(run.state)
    ? measured(
        'Time left',
        'seconds',
        run.secondsLeft,
        'the steps left, at the recent pace',
        'the total of steps',
      )
    : measured('Time left', 'seconds', 0, 'the run has ended')
  const gpuHours = derived(
    'GPU-hours',
    'count',
    'running time × GPUs',
    [elapsed, meanGpus(running, run, gpus)],
    (seconds, count) => (seconds * count) / 3600,
  )
  const gpuHoursAtEnd = derived(
    'GPU-hours at the end',
    'count',
    'GPU-hours + time left × GPUs',
    [gpuHours, left, gpus],
    (hours, seconds, count) => hours + (seconds * count) / 3600,
  )
  const price = factFigure(run.facts, 'price_per_gpu_hour', 'dollars')

  function over(hours: Figure, suffix: string) {
    return [
      derived(
        `Energy${suffix}`,
        'kWh',
        'GPU-hours × power per GPU',
        [hours, power],
        (amount, watts) => (amount * watts) / 1000,
      ),
      derived(
        `Cost${suffix}`,
        'dollars',
        'GPU-hours × price',
        [hours, price],
        (amount, each) => amount * each,
      ),
    ] as const
  }
  const [energy, cost] = over(gpuHours, '')
  const [energyAtEnd, costAtEnd] = over(gpuHoursAtEnd, ' at the end')
  return { gpuHours, energy, cost, gpuHoursAtEnd, energyAtEnd, costAtEnd }
}
