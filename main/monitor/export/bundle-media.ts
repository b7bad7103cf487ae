// A stream's media in a bundle: a list in its run's file, and their contents one after the other.
import type { Catalog } from '../../catalog/catalog'
import { changedMeanwhile } from '../../catalog/series-snapshot'
import { typeOfMedium } from '../../model/media'
import { maskBytes } from '../../model/secrets/masking'
import type { BundledMedium } from './bundle-schema'

/** A file that was never copied counts as missing. */
export function mediaForBundle({ media }: Catalog, streamId: number) {
  const rows = media.ofStream(streamId)
  const list = rows.map(
    ({ key, kind, attempt, step, byEpoch, time, item, caption, bytes, state }): BundledMedium => ({
      // Not `key`, whose values are masked as secrets.
      name: key,
      kind,
      attempt,
      step,
      byEpoch: byEpoch === 1,
      time,
      item,
      caption,
      bytes: bytes ?? 0,
      state: state === 'wanted' ? 'missing' : state,
    }),
  )
  function* contents(): Generator<Buffer> {
    for (const { hash, kind } of rows.filter(({ state }) => state === 'kept')) {
      const found = media.contents(hash!)
      if (!found) throw changedMeanwhile()
      yield kind === 'text' || kind === 'table' ? maskBytes(found.bytes) : found.bytes
    }
  }
  return { list, contents: contents() }
}

/** `bytes` are those of a kept medium. Their type is found anew, since a bundle may come from anyone. */
export function storeBundledMedium(
  { media }: Catalog,
  streamId: number,
  index: number,
  { name: key, state, bytes: size, ...medium }: BundledMedium,
  bytes: Buffer | null,
): void {
  const id = media.add(streamId, { ...medium, key, source: String(index) }, { isFound: true })!
  const type = bytes && typeOfMedium(medium.kind, bytes)
  if (type) return media.keep(id, type, bytes)
  media.setSize(id, size)
  media.setState(id, state === 'thinned' ? state : 'missing')
}
