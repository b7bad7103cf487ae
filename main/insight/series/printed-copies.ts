// A trainer may print a metric under one name and log it under another, as CatBoost's `learn` is its `RMSE`.
import { traitsOf } from '../../model/format-traits'
import { COUNT, FIRST, LAST } from '../../model/outline'
import { VALUE } from '../../model/points'
import { stepAt } from '../../model/steps'
import { agree } from './merge-parts'
import type { Metric } from './metric'
import { pointCount } from './rank-duplicates'

/** Round numbers, such as those of two accuracies that go from 0.5 to 1, agree by chance. */
const TELLING_DIGITS = 4

const isPrinted = ({ parts }: Metric) => parts.every(({ stream }) => traitsOf(stream).isLog)
const isTelling = (value: number) => Number(value.toPrecision(TELLING_DIGITS - 1)) !== value

function endsOf({ parts }: Metric) {
  return [FIRST, LAST].map((slot) => {
    const { clock, series } = slot === FIRST ? parts[0]! : parts.at(-1)!
    return { step: stepAt(clock, series.outline, slot), value: series.outline[slot + VALUE]! }
  })
}

/** The logged one takes the role that only the printed name showed. */
export function hidePrintedCopies(metrics: Metric[]): void {
  const logged = metrics.filter((one) => !isPrinted(one))
  if (logged.length === 0) return
  for (const printed of metrics.filter(isPrinted)) {
    const ends = endsOf(printed)
    const isCurve =
      printed.parts[0]!.series.outline[COUNT]! > 1 && ends[0]!.value !== ends[1]!.value
    if (!isCurve || !ends.every(({ value }) => isTelling(value))) continue
    const original = logged.find(
      (one) =>
        pointCount(one.parts) >= pointCount(printed.parts) &&
        endsOf(one).every(
          ({ step, value }, at) => step === ends[at]!.step && agree(value, ends[at]!.value),
        ),
    )
    if (!original) continue
    if (original.role === 'other') original.role = printed.role
    Object.assign(printed, { hidden: true, hiddenAs: 'duplicate' })
  }
}
