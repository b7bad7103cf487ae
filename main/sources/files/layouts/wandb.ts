// Each `wandb.init` makes a folder, whose `.wandb` file has the whole run. Its media lie under `files/`.
import type { StreamSpec } from '../../../model/stream'
import { consoleOfWandb } from '../../stores/store-streams'
import type { Detector } from './detector'

const FOLDER = /^(?:offline-|dry)?run-(\d{8})_(\d{6})-/

export const wandb: Detector = async ({ path, listing, reader }) => {
  const [file] = await reader.streams(path, listing.files('wandb'))
  if (!file) return null
  const { basename, dirname, join } = reader.host.paths
  const id = basename(file.path).replace(/^run-|\.wandb$/g, '')
  const order = Number(FOLDER.exec(basename(path))?.slice(1).join('') ?? 0)
  // An online run has its console as a file too, which saves reading the `.wandb` file twice.
  const files = await reader.list(join(path, 'files'))
  const [log] = await reader.streams(
    join(path, 'files'),
    files.files('log').filter(({ name }) => name === 'output.log'),
  )
  const streams: StreamSpec[] = [
    { ...file, lane: 'wandb', order },
    { ...consoleOfWandb((log ?? file).path), order },
  ]
  return {
    streams,
    name: id,
    absorbed: listing.subfolders,
    isOneJob: true,
    hints: { attemptOf: join(dirname(path), id) },
  }
}
