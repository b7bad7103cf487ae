// Keys that differ only in the spaces around them, or in being nested, are still different metrics.
import { MAX_SERIES } from '../limits'

/** From a name to the paths that read as it, in the order in which they came. Plain ones are ''. */
export type Spellings = Map<string, string[]>

const MAX_NAMES = 10 * MAX_SERIES

/** The second of the same name is `loss (2)`. */
export function nameOfMetric(path: string[], spellings: Spellings): string {
  const name = path.join('.').trim()
  const spelling = path[0] === name ? '' : JSON.stringify(path)
  const known = spellings.get(name) ?? []
  if (!known.includes(spelling)) known.push(spelling)
  if (spellings.size < MAX_NAMES) spellings.set(name, known)
  const place = known.indexOf(spelling)
  return place === 0 ? name : `${name} (${place + 1})`
}
