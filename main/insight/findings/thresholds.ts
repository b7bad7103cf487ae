// The user's own rules.
import { formatCount, formatValue } from '@shared/display'
import { describeRule, type ThresholdRule } from '@shared/findings'
import { toValue, type Finding } from '@shared/model'
import { groupBy } from '../../model/group-by'
import { SYSTEM_LANE } from '../../model/stream'
import type { Metric } from '../series/metric'
import { above, below, episodesOf } from './episodes'
import type { FindingsInput } from './findings-input'
import { metricsOfRule } from './rule-metrics'

function breachesOf(input: FindingsInput, rule: ThresholdRule, metric: Metric): Finding[] {
  const test = rule.side === 'above' ? above(rule.value) : below(rule.value)
  return input.attemptsOf(metric).flatMap((series) =>
    episodesOf(series, test, rule.points).map(({ first }) => {
      const breach = `${metric.key} was ${formatValue(toValue(series.value(first)))}`
      const ofRule = `(${describeRule(rule)}).`
      const finding =
        metric.lane === SYSTEM_LANE
          ? input.atSample(series, first, 'threshold', `${breach} ${ofRule}`)
          : input.at(series, first, 'threshold', `${breach} at ${series.where(first)} ${ofRule}`)
      return { ...finding, id: `${finding.id}:rule-${rule.id}` }
    }),
  )
}

/** The series of a wildcard that pass the limit at the same step are one finding. */
function findingsOfRule(input: FindingsInput, rule: ThresholdRule): Finding[] {
  const breaches = metricsOfRule(input.view, rule.metric).flatMap((metric) =>
    breachesOf(input, rule, metric),
  )
  return [...groupBy(breaches, ({ id }) => id).values()].map(([first, ...others]) => {
    const more = ` ${formatCount(others.length)} more series passed the limit then.`
    return others.length === 0 ? first! : { ...first!, text: first!.text + more }
  })
}

export const thresholds = (input: FindingsInput): Finding[] =>
  input.view.stored.rules().flatMap((rule) => (rule.kind ? [] : findingsOfRule(input, rule)))
