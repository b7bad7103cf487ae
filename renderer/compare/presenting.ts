// Prepares a comparison for the screen.
import type { ComparedSetting, Comparison } from '@shared/comparison'
import { distinctColors } from '@shared/charts/palette'

const FEW_CONTENDERS = 3

/** With its columns in order for a table: the baseline, and then from the best to the worst. */
export function ranked(comparison: Comparison): Comparison {
  const { contenders, metrics, settings } = comparison
  const lead = metrics.find(({ id }) => id === comparison.metric)
  if (!lead || contenders.length <= FEW_CONTENDERS) return comparison
  const badness = (index: number) => {
    const value = lead.scores[index]?.value
    return typeof value !== 'number'
      ? Number.MAX_VALUE
      : lead.direction === 'higher'
        ? -value
        : value
  }
  const order = [0, ...[...contenders.keys()].slice(1).sort((a, b) => badness(a) - badness(b))]
  const inOrder = <Item>(items: Item[]) =>
    items.length === 0 ? items : order.map((index) => items[index]!)
  const rows = (own: ComparedSetting[]) =>
    own.map((row) => ({ ...row, values: inOrder(row.values) }))
  return {
    ...comparison,
    contenders: inOrder(contenders),
    metrics: metrics.map((one) => ({
      ...one,
      scores: inOrder(one.scores),
      bests: inOrder(one.bests),
    })),
    settings: { differing: rows(settings.differing), same: rows(settings.same) },
  }
}

export function withDistinctColors(comparison: Comparison): Comparison {
  const colors = distinctColors(comparison.contenders.map(({ color }) => color))
  const contenders = comparison.contenders.map((one, index) => ({ ...one, color: colors[index]! }))
  return { ...comparison, contenders }
}
