// Weighs whether a kind of line is a curve. What it has shown and what it says both count, and
// neither alone can forbid.
import { wordsOf } from '../../model/roles'
import { aboutName } from '../placement/field-names'
import { isMonotone, metricsOf, varies, type Column, type Sample } from './columns'

export interface Circumstances {
  /** Its own step or epoch, if it prints one. */
  counter: Column | undefined
  /** Training went on between its lines. */
  isPeriodic: boolean
  /** Other kinds of line show the training. */
  hasRivals: boolean
  /** Another kind of line gives the same values. */
  isRepetition: boolean
}

const THRESHOLD = 6
const MAX_WORDS_PER_NUMBER = 4
const NAMES_A_DURATION = /\b(time|took|takes|elapsed|eta|duration|cost|remaining|seconds?|s|ms)\b/
const NAMES_A_RECORD = /\b(best|lowest|highest|improv|so far)/i

export const isDuration = ({ slot }: Column) =>
  /^(m?s|sec|min|h)/.test(slot.unit ?? '') || NAMES_A_DURATION.test(wordsOf(slot.name).join(' '))

const hasDecimals = ({ values }: Column) =>
  values.filter((value) => !Number.isSafeInteger(value)).length >= values.length / 3

/** A named number with decimals that changes, and not by even strides as a share of work done does. */
export const isMeasurement = (column: Column): boolean =>
  column.slot.use === 'metric' &&
  varies(column) &&
  (aboutName(column.slot.name).isQuality || (hasDecimals(column) && !column.isRegular))

/** The weight of each thing that may be true of a kind of line, and the words that explain it. */
function weightsOf(sample: Sample, circumstances: Circumstances): [boolean, number, string][] {
  const { template, rows } = sample
  const { counter, isPeriodic, hasRivals, isRepetition } = circumstances
  const measurements = metricsOf(sample).filter(isMeasurement)
  const isRising = !!counter && counter.rises >= 2 && counter.rises > 2 * counter.falls
  const isRecord = NAMES_A_RECORD.test(template.text) && measurements.every(isMonotone)
  const hasQuality = measurements.some(({ slot }) => aboutName(slot.name).isQuality)
  const isVaried = measurements.some(
    ({ values }) => new Set(values).size >= (isPeriodic ? Math.min(5, 0.75 * rows.length) : 5),
  )
  const unnamed = sample.columns.filter((one) => one.slot.name === '' && hasDecimals(one))
  const isLoose = measurements.every(({ slot }) => !slot.isExplicit)
  return [
    [rows.length >= 3, 2, 'it repeats'],
    [rows.length >= 6, 1, ''],
    [isRising, 2, 'its counter rises'],
    [isRising && counter.isRegular, 1, ''],
    [measurements.length > 0, 2, 'its values vary'],
    [hasQuality, 2, 'it names a metric'],
    [isPeriodic, 2, 'it comes between lines of training'],
    [!hasRivals && rows.length >= 6, 1, 'no other line shows the training'],
    [measurements.length === 0, -8, 'none of its numbers varies as a measurement does'],
    [hasRivals && !isPeriodic, -5, 'it comes in one burst, apart from the training'],
    [isRepetition, -6, 'it repeats the values of another line'],
    [/\bwarn/i.test(template.text), -3, 'it is a warning'],
    [isRecord, -5, 'it keeps the best value so far'],
    [
      measurements.length > 0 && measurements.every(isDuration),
      -3,
      'it only says how long something took',
    ],
    [
      template.isClosing || measurements.some(({ slot }) => slot.isRemark),
      -2,
      'it is worded as a remark',
    ],
    [
      template.wordCount > MAX_WORDS_PER_NUMBER * (template.slots.length + 1),
      -3,
      'it is a sentence',
    ],
    [!counter && !isVaried, -3, 'it takes only a few values, as a setting does'],
    [isLoose && unnamed.length > measurements.length, -3, 'most of its numbers have no name'],
    [!counter && isLoose && !hasQuality, -1, ''],
  ]
}

/** `why` lists what spoke for the outcome. */
export function weigh(sample: Sample, circumstances: Circumstances) {
  const holding = weightsOf(sample, circumstances).filter(([holds]) => holds)
  const isCurve = holding.reduce((sum, [, weight]) => sum + weight, 0) >= THRESHOLD
  const reasons = holding.filter(([, weight, words]) => weight > 0 === isCurve && words !== '')
  return { isCurve, why: reasons.map(([, , words]) => words).join('; ') }
}
