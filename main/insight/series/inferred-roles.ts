// Finds the loss of a run in which no key says "loss".
import { metricName } from '../../model/roles'
import type { Metric } from './metric'

/** What is minimised where nothing else is: the first of these that the training has. */
const OBJECTIVES = [
  /^(total |avg |mean )?(l|cost|objective|obj|criterion|learn)$|^total$|^(box|cls|dfl)$/,
  // The terms of a generator and a discriminator: `G_adv`, `errD`, `l_g_pix`.
  /^([gdl] \w+|err ?[gd]\b|(gen|disc?|[gd])$)/,
  /\b(mae|mse|rmse|rmsle|mape|l[12]|huber)\b/,
]

export function inferRoles(metrics: Metric[]): void {
  if (metrics.some(({ role }) => role === 'train_loss' || role === 'reward')) return
  // `total: 48ms` is a time.
  const open = metrics.filter(({ role, parts }) => role === 'other' && !parts[0]!.series.unit)
  const isHeldOut = ({ split }: Metric) => split === 'eval' || split === 'test'
  const fits = (metric: Metric, pattern: RegExp) => pattern.test(metricName(metric.key))
  const objective = OBJECTIVES.find((pattern) =>
    open.some((metric) => !isHeldOut(metric) && fits(metric, pattern)),
  )
  const hasEvalLoss = metrics.some(({ role }) => role === 'eval_loss')
  for (const metric of open.filter((one) => objective && fits(one, objective))) {
    if (!isHeldOut(metric)) metric.role = 'train_loss'
    else if (!hasEvalLoss) metric.role = 'eval_loss'
  }
}
