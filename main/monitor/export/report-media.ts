// The media of a report: a few steps of each chosen key, within a size that can still be sent.
import { formatBytes, formatCount, namesInBrief } from '@shared/display'
import { UsageError } from '@shared/errors'
import type { MediaContents, MediaItem } from '@shared/media'
import type { ReportedRun } from '@shared/report'
import { suggestion } from '@shared/suggestion'
import type { Catalog } from '../../catalog/catalog'
import { mediaToDrop, mediaToThin } from '../../model/thinning'
import type { RunRecord } from '../../model/run'
import { maskBytes } from '../../model/secrets/masking'
import { itemsOf, mediaOf } from '../media/run-media'

const MAX_BYTES = 12 * 1024 ** 2
const NAMED_KEYS = 8

export function reportedMedia(catalog: Catalog, records: RunRecord[], keys: string[]) {
  const offered = records.map((record) => mediaOf(catalog, record))
  const known = offered.flat().map(({ key }) => key)
  const stranger = keys.find((key) => !known.includes(key))
  if (stranger !== undefined)
    throw new UsageError(`These runs have no media "${stranger}".${suggestion(stranger, known)}`)

  const chosen = records.map((record, at) =>
    offered[at]!.filter(({ key }) => keys.includes(key)).map((summary) => ({
      summary,
      items: itemsOf(catalog, record, summary.key, summary.kind).filter(({ hash }) => hash),
    })),
  )
  // Runs share a key's thinning, so that they keep the same steps.
  const sized = chosen.flat().flatMap(({ summary, items }) =>
    items.map((item) => ({
      item,
      key: summary.key,
      kind: summary.kind,
      step: item.step,
      bytes: catalog.media.sizeOf(item.hash!),
    })),
  )
  const dropped = mediaToDrop(sized, MAX_BYTES)
  const remaining = sized.filter((one) => !dropped.has(one))
  const thinned = mediaToThin(remaining, MAX_BYTES)
  const kept = remaining.filter((one) => !thinned.has(one))
  const keptItems = new Set<MediaItem>(kept.map(({ item }) => item))

  const contents = new Map<string, MediaContents>()
  for (const { item, kind } of kept) {
    const { type, bytes } = catalog.media.contents(item.hash!)!
    const masked = kind === 'text' || kind === 'table' ? maskBytes(bytes) : bytes
    contents.set(item.hash!, { hash: item.hash!, type, base64: masked.toString('base64') })
  }
  const ofRuns: ReportedRun['media'][] = chosen.map((own) =>
    own
      .map(({ summary, items }) => ({
        ...summary,
        items: items.filter((one) => keptItems.has(one)),
      }))
      .filter(({ items }) => items.length > 0),
  )
  const droppedKeys = [...new Set([...dropped].map(({ key }) => key))]
  const notes = [
    thinned.size > 0 &&
      `Left out to keep this file small: ${formatCount(thinned.size)} of ${formatCount(sized.length)} media, evenly between each key's first and last step.`,
    dropped.size > 0 &&
      `Left out whole, since a report holds at most ${formatBytes(MAX_BYTES)} of media: ${namesInBrief(droppedKeys, NAMED_KEYS)}.`,
  ].filter((note) => note !== false)
  return { ofRuns, contents: [...contents.values()], notes }
}
