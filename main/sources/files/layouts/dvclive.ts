// DVCLive writes each metric to `plots/metrics/KEY.tsv`, whose header has only the key's last part.
import type { StreamSpec } from '../../../model/stream'
import type { Detector, Folder } from './detector'

const MAX_DEPTH = 6
const SUMMARY = 'metrics.json'

async function tablesUnder(folder: Folder, names: string[]): Promise<StreamSpec[]> {
  const { reader } = folder
  const { join, basename } = reader.host.paths
  const path = join(folder.path, 'plots', 'metrics', ...names)
  const listing = await reader.list(path)
  const files = listing.files('metrics', 'mainMetrics').filter(({ name }) => name.endsWith('.tsv'))
  const prefix = names.map((name) => `${name}/`).join('')
  const tables: StreamSpec[] = (await reader.streams(path, files)).map((stream) => ({
    ...stream,
    lane: prefix + basename(stream.path),
    naming: { prefix },
  }))
  for (const name of names.length < MAX_DEPTH ? listing.subfolders : [])
    tables.push(...(await tablesUnder(folder, [...names, name])))
  return tables
}

export const dvcLive: Detector = async (folder) => {
  const { path, listing, reader } = folder
  if (!listing.subfolders.includes('plots')) return null
  const tables = await tablesUnder(folder, [])
  if (tables.length === 0) return null
  // It has each curve's last value, and the values that were logged with `plot=False`.
  const summary: StreamSpec = {
    path: reader.host.paths.join(path, SUMMARY),
    format: 'results',
    keepsText: false,
    lane: SUMMARY,
    split: null,
    naming: { omit: ['step', ...tables.map(({ lane }) => lane.replace(/\.tsv$/, ''))] },
  }
  const hasSummary = listing.files('mainMetrics').some(({ name }) => name === SUMMARY)
  return {
    streams: hasSummary ? [...tables, summary] : tables,
    absorbed: ['plots'],
    isOneJob: true,
  }
}
