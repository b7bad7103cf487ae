// Which series a rule's metric stands for.
import { fitsWildcard } from '@shared/wildcard'
import type { RunView } from '../run-view'
import type { Metric } from '../series/metric'

/** `Loss` is `loss`, and `gradnorm` is `grad_norm`. */
const spelling = (name: string) => name.toLowerCase().replace(/[\s_./-]/g, '')

/** Whether the name is the key's first levels, as `gradnorm` is of `grad_norm/head`. */
const isGroupOf = (name: string, key: string) =>
  [...key.matchAll(/[/.]/g)].some(({ index }) => spelling(key.slice(0, index)) === spelling(name))

/** The series that leads a role. Where the name is that of its group, all of the role in that group. */
function metricsOfRole(metrics: Metric[], name: string): Metric[] {
  const [leader, ...others] = metrics.filter(({ role }) => spelling(role) === spelling(name))
  if (!leader) return []
  const siblings = others.filter(({ key, hidden }) => !hidden && isGroupOf(name, key))
  return isGroupOf(name, leader.key) ? [leader, ...siblings] : [leader]
}

/** A key, or else a role; spelt exactly, or else nearly. */
export function metricsOfRule(view: RunView, name: string): Metric[] {
  const { metrics, system } = view
  const all = [...metrics, ...system]
  const isExpression = view.stored.expressions().some((one) => one.name === name)
  const exact = isExpression ? view.find(name) : all.find(({ key }) => key === name)
  if (exact) return [exact]
  if (name.includes('*'))
    return all.filter(
      ({ key, hidden }) => !hidden && fitsWildcard(name.toLowerCase(), key.toLowerCase()),
    )
  const isRole = metrics.some(({ role }) => role === name)
  const near = isRole ? [] : all.filter(({ key }) => spelling(key) === spelling(name))
  return near.length > 0 ? near : metricsOfRole(metrics, name)
}

/** Keys to suggest for a name that matches none: those that hold it, or that it holds. */
export function similarKeys({ metrics, system }: RunView, name: string): string[] {
  const wanted = spelling(name.replaceAll('*', ''))
  return [...metrics, ...system]
    .map(({ key }) => key)
    .filter((key) => spelling(key).includes(wanted) || wanted.includes(spelling(key)))
}
