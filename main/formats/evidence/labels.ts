// Tells apart lines that print the same keys for different things, such as two heads or data sets.
import { groupBy } from '../../model/group-by'
import { wordsOf } from '../../model/roles'
import { gapsHolding, metricsOf, positionsOf, varies, type Column, type Sample } from './columns'

const MAX_LABEL_WORDS = 3
const MAX_LABEL_LENGTH = 40
const MAX_NUMBERED_LABELS = 32
const NAMES_A_PART =
  /\b(class|client|task|head|layer|agent|env|worker|data ?set|model|expert|level|domain|node|group|label|channel|horizon|player|site|k)( id| idx| no)?$/

const wordsIn = ({ template }: Sample): string[] => template.text.match(/\p{L}[\p{L}\d_-]*/gu) ?? []

/** The values of its metrics, by the position that the line prints. */
function valuesByPosition(sample: Sample, positions: Column[]): Map<string, string> {
  const at = (columns: Column[], row: number) => columns.map(({ values }) => values[row]).join()
  return new Map(sample.rows.map((_, row) => [at(positions, row), at(metricsOf(sample), row)]))
}

/** Both speak of the same moments, each once and with values of its own, and they take turns. */
function runSideBySide(a: Sample, b: Sample, positionsIn: (sample: Sample) => Column[]): boolean {
  const shorter = Math.min(a.rows.length, b.rows.length)
  if (Math.min(gapsHolding(a, b), gapsHolding(b, a)) < 0.75 * (shorter - 1)) return false
  if (positionsIn(a).length === 0) return true
  const [ofA, ofB] = [valuesByPosition(a, positionsIn(a)), valuesByPosition(b, positionsIn(b))]
  const differing = [...ofA].filter(
    ([position, values]) => ofB.has(position) && ofB.get(position) !== values,
  )
  return (
    differing.length >= Math.max(2, shorter / 2) &&
    differing.length >= 0.7 * Math.min(ofA.size, ofB.size)
  )
}

/** By kind, the words in which it differs from the others that print its keys. */
export function findLabels(
  curves: Sample[],
  positionsIn: (sample: Sample) => Column[],
): Map<string, string> {
  const keysOf = (sample: Sample) =>
    JSON.stringify([
      positionsIn(sample).length,
      metricsOf(sample).map(({ slot }) => [slot.name, slot.split]),
    ])
  const labels = new Map<string, string>()
  for (const alike of groupBy(curves, keysOf).values()) {
    const family = alike.filter((one) =>
      alike.some((other) => other !== one && runSideBySide(one, other, positionsIn)),
    )
    const texts = family.map(wordsIn)
    const own = texts.map((text) =>
      text.filter((word) => !texts.every((other) => other.includes(word))),
    )
    // A word that only some lines add, such as "saved", is a flag, unless they repeat a counted step.
    const isCounted = (one: Sample) => positionsIn(one).some(({ stays }) => stays === 0)
    if (own.some(({ length }) => length === 0) && !family.every(isCounted)) continue
    family.forEach(({ template }, at) => {
      const label = own[at]!.slice(0, MAX_LABEL_WORDS).join(' ').slice(0, MAX_LABEL_LENGTH)
      if (label !== '') labels.set(template.id, label)
    })
  }
  return labels
}

/** The 3 of `epoch 7 client 3 loss 0.5`, which goes round while the position stands still. */
export function findNumberedLabel(sample: Sample): Column | undefined {
  const firstMeasure = metricsOf(sample).find((column) => !column.isWhole && varies(column))
  const [finest] = positionsOf(sample).sort((a, b) => a.stays - b.stays)
  if (!firstMeasure || (finest && finest.stays === 0)) return undefined
  return sample.columns.find(
    ({ at, slot, isWhole, falls, values }) =>
      at < firstMeasure.at &&
      isWhole &&
      falls > 0 &&
      new Set(values).size <= MAX_NUMBERED_LABELS &&
      NAMES_A_PART.test(wordsOf(slot.name).join(' ')),
  )
}
