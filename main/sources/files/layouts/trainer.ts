// The output folder of the Hugging Face Trainer.
import type { StreamSpec } from '../../../model/stream'
import { isEventFolder } from '../file-kinds'
import type { Detector, Folder } from './detector'

const STATE = 'trainer_state.json'
const CHECKPOINT = /^checkpoint-(\d+)$/

const stepOf = (checkpoint: string) => Number(CHECKPOINT.exec(checkpoint)![1])

/** The folder's own state is written at the end, so during a resume it is older than a checkpoint's. */
async function newerState({ path, reader }: Folder, checkpoints: string[], own?: StreamSpec) {
  // The newest checkpoint may be half written.
  for (const checkpoint of checkpoints.slice(0, 2)) {
    const [state] = await reader.streamsIn(path, checkpoint, 'mainMetrics')
    if (!state) continue
    const [saved, final] = await Promise.all(
      [state, own].map((stream) => stream && reader.host.stat(stream.path)),
    )
    const isSameStep = (saved?.size ?? 0) <= (final?.size ?? 0)
    return isSameStep ? [] : [state]
  }
  return []
}

export const trainer: Detector = async (folder) => {
  const { path, listing, reader } = folder
  const { join, basename } = reader.host.paths
  const checkpoints = listing.subfolders
    .filter((name) => CHECKPOINT.test(name))
    .sort((a, b) => stepOf(b) - stepOf(a))
  const state = folder.streams.find((stream) => basename(stream.path) === STATE)
  if (checkpoints.length === 0 && !state) return null

  const streams = await newerState(folder, checkpoints, state)
  const absorbed: string[] = []
  for (const name of listing.subfolders.filter(isEventFolder)) {
    const events = await reader.streamsIn(path, name, 'events')
    // Each attempt opens a new folder under runs/.
    for (const attempt of (await reader.list(join(path, name))).subfolders)
      events.push(...(await reader.streamsIn(join(path, name), attempt, 'events')))
    if (events.length > 0) absorbed.push(name)
    streams.push(...events)
  }
  return { streams, absorbed }
}
