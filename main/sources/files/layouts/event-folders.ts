// Event files in `train/` and `validation/`, as Keras writes them, or in a run's `tensorboard/`.
import type { StreamSpec } from '../../../model/stream'
import { isEventFolder, splitOfFolder } from '../file-kinds'
import type { Detector } from './detector'

export const eventFolders: Detector = async ({ path, listing, reader, streams: own }) => {
  const isRunAlready = own.length > 0 || listing.files('log').length === 1
  const streams: StreamSpec[] = []
  const absorbed: string[] = []
  for (const name of listing.subfolders) {
    if (!splitOfFolder(name) && !(isRunAlready && isEventFolder(name))) continue
    const events = await reader.streamsIn(path, name, 'events')
    if (events.length > 0) absorbed.push(name)
    streams.push(...events)
  }
  return streams.length > 0 ? { streams, absorbed } : null
}
