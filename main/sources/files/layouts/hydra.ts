// Hydra gives each job a folder, with its settings in `.hydra` and a log named after the job.
import { parse } from 'yaml'
import { readSmallFile } from '../../../hosts/host'
import { isDatasetFolder, isNeverARun, stemOf } from '../file-kinds'
import type { Detector, Folder } from './detector'

/** As a sweep's console log prints them. */
async function overridesOf({ path, reader: { host } }: Folder): Promise<string | undefined> {
  const text = await readSmallFile(host, host.paths.join(path, '.hydra', 'overrides.yaml'))
  try {
    const overrides: unknown = parse(text ?? '', { schema: 'failsafe', logLevel: 'silent' })
    return Array.isArray(overrides) ? overrides.join(' ') : undefined
  } catch {
    return undefined
  }
}

export const hydra: Detector = async (folder) => {
  const { path, listing, reader } = folder
  if (!listing.subfolders.includes('.hydra')) return null
  const absorbed = listing.subfolders.filter((name) => !isNeverARun(name))
  const streams = await reader.streamsIn(path, '.hydra', 'config')
  for (const name of absorbed.filter((one) => !isDatasetFolder(one)))
    streams.push(...(await folder.runsUnder(name)).flatMap((run) => run.streams))
  // Further ranks log to `NAME_ddp_process_N.log`.
  const [log] = listing.files('log').filter(({ name }) => name.endsWith('.log'))
  return {
    streams,
    absorbed,
    isOneJob: true,
    name: log && stemOf(log.name).replace(/\.log$/, ''),
    hints: { overrides: await overridesOf(folder) },
  }
}
