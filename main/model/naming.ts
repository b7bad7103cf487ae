// Applies a stream's `Naming` to what was read from it.
import { splitOf } from './roles'
import type { SeriesLabel } from './series'
import type { Naming } from './stream'

/** The rest of a folder's name after the tag that it starts with; null if it starts otherwise. */
export function subTagOf(folder: string, tag: string): string | null {
  const start = `${tag.replaceAll('/', '_')}_`
  return folder.startsWith(start) ? folder.slice(start.length) : null
}

/** Null for a key that is left out. */
export function keyUnder(naming: Naming | undefined, ownKey: string): string | null {
  if (!naming) return ownKey
  const { strip = '', prefix = '', tagFolder = '', omit = [] } = naming
  const key = ownKey.startsWith(strip) ? ownKey.slice(strip.length) : ownKey
  if (omit.some((name) => key === name || key.startsWith(`${name}/`))) return null
  const subTag = subTagOf(tagFolder, key)
  return subTag ? `${prefix}${key}/${subTag}` : prefix + key
}

export function seriesUnder<Series extends SeriesLabel>(
  naming: Naming | undefined,
  all: Series[],
): Series[] {
  if (!naming) return all
  return all.flatMap((series) => {
    const key = keyUnder(naming, series.key)
    return key === null ? [] : { ...series, key, split: splitOf(key) ?? series.split }
  })
}

export function resultsUnder<Value>(
  naming: Naming | undefined,
  results: Record<string, Value>,
): Record<string, Value> {
  if (!naming) return results
  return Object.fromEntries(
    Object.entries(results).flatMap(([name, value]) => {
      const key = keyUnder(naming, name)
      return key === null ? [] : [[key, value]]
    }),
  )
}
