import type { SeriesSummary } from '@shared/model'

const COUNTER =
  /(^|[^a-z])(epochs?|steps?|iter(ation)?s?|tokens|samples|examples|frames|episodes|timesteps|updates|seen|count|elapsed|flos)([^a-z]|$)/i
const RATE = /per[^a-z]|\/s(ec)?$|time|loss|acc/i

/** A learning rate or a counter has no noise, so smoothing could only bend it. */
export function isSteady({
  key,
  role,
  first,
  last,
  min,
  max,
}: Pick<SeriesSummary, 'key' | 'role'> & Partial<SeriesSummary>): boolean {
  const onlyRises = first === min && last === max
  return role === 'lr' || (role === 'other' && onlyRises && COUNTER.test(key) && !RATE.test(key))
}
