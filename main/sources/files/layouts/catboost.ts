// CatBoost's `catboost_info`: a table and an event folder each for `learn` and for `test`, which is
// the set that it validates on.
import type { Split } from '@shared/model'
import { readSmallFile } from '../../../hosts/host'
import { claimOfState } from '../../../model/digest'
import type { StreamSpec } from '../../../model/stream'
import type { Detector, Folder } from './detector'

const SETS: Record<string, Split> = { learn: 'train', test: 'eval' }
const TIME_LEFT = 'time_left.tsv'
const TAIL_BYTES = 64

/** Its last row has no time left. A job that stopped early says nothing. */
async function isFinished({ path, reader: { host } }: Folder): Promise<boolean> {
  const file = host.paths.join(path, TIME_LEFT)
  const size = (await host.stat(file))?.size ?? 0
  const tail = await readSmallFile(host, file, Math.max(0, size - TAIL_BYTES), TAIL_BYTES)
  return /\t0\r?\n$/.test(tail ?? '')
}

export const catBoost: Detector = async (folder) => {
  const { path, listing, reader } = folder
  const tables = listing.files('metrics')
  if (!tables.some(({ name }) => name === 'learn_error.tsv')) return null

  const streams: StreamSpec[] = []
  for (const [set, split] of Object.entries(SETS)) {
    const own = [
      ...(await reader.streams(
        path,
        tables.filter(({ name }) => name === `${set}_error.tsv`),
      )),
      ...(await reader.streamsIn(path, set, 'events')),
    ]
    streams.push(...own.map((one) => ({ ...one, split, lane: `${one.format} ${set}` })))
  }
  return {
    streams,
    absorbed: listing.subfolders,
    isOneJob: true,
    ignored: /^time_left\.tsv$/,
    report: (await isFinished(folder)) ? { claim: claimOfState('succeeded') } : undefined,
  }
}
