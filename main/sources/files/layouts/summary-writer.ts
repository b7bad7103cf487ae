// A `SummaryWriter` opens folders of its own: one for each line of `add_scalars`, and one for
// `add_hparams`. PyTorch writes `loss_val/`, and tensorboardX `loss/val/`.
import { traitsOf } from '../../../model/format-traits'
import { subTagOf } from '../../../model/naming'
import type { StreamSpec } from '../../../model/stream'
import type { Detector, Folder } from './detector'

const MAX_DEPTH = 3
/** More subfolders are the runs of a sweep, beside a stray event file. */
const MAX_SUBFOLDERS = 200
const NAMED_BY_TIME = /^\d+\.\d+$/

/** The subfolder's event files, if all of them are of these two kinds. */
async function streamsUnder(folder: Folder, names: string[]): Promise<StreamSpec[]> {
  const { reader } = folder
  const path = reader.host.paths.join(folder.path, ...names)
  const listing = await reader.list(path)
  const events = await reader.streams(path, listing.files('events'))
  if (events.length === 0) {
    const inner = names.length < MAX_DEPTH ? listing.subfolders : []
    if (inner.length > MAX_SUBFOLDERS) return []
    return (await Promise.all(inner.map((name) => streamsUnder(folder, [...names, name])))).flat()
  }

  const tagFolder = names.join('_')
  const samples = await Promise.all(events.map((stream) => reader.sample(stream)))
  const keys = samples.flatMap((sample) => sample?.keys ?? [])
  if (keys.length > 0 && keys.every((key) => subTagOf(tagFolder, key)))
    return events.map((stream) => ({
      ...stream,
      lane: `events ${tagFolder}`,
      naming: { tagFolder },
    }))
  const holdsHparams =
    NAMED_BY_TIME.test(tagFolder) || samples.every((one) => one?.hasSettings && !one.curves.length)
  return holdsHparams ? events.map((stream) => ({ ...stream, lane: 'hparams' })) : []
}

export const summaryWriter: Detector = async (folder) => {
  const { subfolders } = folder.listing
  const hasEvents = folder.streams.some((stream) => traitsOf(stream).spansFiles)
  if (!hasEvents || subfolders.length > MAX_SUBFOLDERS) return null
  const found = await Promise.all(subfolders.map((name) => streamsUnder(folder, [name])))
  const absorbed = subfolders.filter((_, index) => found[index]!.length > 0)
  return absorbed.length > 0 ? { streams: found.flat(), absorbed } : null
}
