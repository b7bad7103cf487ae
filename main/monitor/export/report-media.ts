// The media of a report: a few steps of each chosen key, within a size that can still be sent.
import { formatCount } from '@shared/display'
import { UsageError } from '@shared/errors'
import type { MediaContents, MediaItem, MediaSummary } from '@shared/media'
import type { ReportedRun } from '@shared/report'
import { suggestion } from '@shared/suggestion'
import type { Catalog } from '../../catalog/catalog'
import { mediaToThin } from '../../model/thinning'
import type { RunRecord } from '../../model/run'
import { maskBytes } from '../../model/secrets/masking'
import { itemsOf, mediaOf } from '../media/run-media'

const MAX_BYTES = 12 * 1024 ** 2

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
  const sizeOf = ({ bytes, count }: MediaSummary) => bytes / Math.max(1, count)
  // Runs share a key's thinning, so that they keep the same steps.
  const sized = chosen.flat().flatMap(({ summary, items }) =>
    items.map((item) => ({
      item,
      key: summary.key,
      kind: summary.kind,
      step: item.step,
      bytes: sizeOf(summary),
    })),
  )
  const thinned = new Set<MediaItem>([...mediaToThin(sized, MAX_BYTES)].map(({ item }) => item))

  const contents = new Map<string, MediaContents>()
  for (const { item, kind } of sized.filter((one) => !thinned.has(one.item))) {
    const { type, bytes } = catalog.media.contents(item.hash!)!
    const masked = kind === 'text' || kind === 'table' ? maskBytes(bytes) : bytes
    contents.set(item.hash!, { hash: item.hash!, type, base64: masked.toString('base64') })
  }
  const ofRuns: ReportedRun['media'][] = chosen.map((own) =>
    own.map(({ summary, items }) => ({
      ...summary,
      items: items.filter((item) => !thinned.has(item)),
    })),
  )
  const note =
    thinned.size > 0
      ? `Left out to keep this file small: ${formatCount(thinned.size)} of ${formatCount(sized.length)} media, evenly between each key's first and last step.`
      : null
  return { ofRuns, contents: [...contents.values()], note }
}
