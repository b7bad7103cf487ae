// Each of Lightning's loggers writes `SAVE_DIR/NAME/version_N`. Those of one job may lie far apart,
// but have the same name, version and hyperparameters.
import { readSmallFile } from '../../../hosts/host'
import type { Detector } from './detector'

const VERSION = /^version_(\d+)$/

export const lightning: Detector = async ({ path, listing, reader: { host }, streams }) => {
  const { basename, dirname, join } = host.paths
  const loggerVersion = VERSION.exec(basename(path))?.[1]
  if (loggerVersion === undefined || streams.length === 0) return null
  const hasHparams = listing.files('config').some(({ name }) => name === 'hparams.yaml')
  const hparams = hasHparams ? await readSmallFile(host, join(path, 'hparams.yaml')) : null
  // Without hyperparameters, name and version alone fit too many jobs.
  const isTelling = !!hparams && hparams.includes(':')
  const twin = isTelling ? [basename(dirname(path)), loggerVersion, hparams].join('\n') : undefined
  return { hints: { loggerVersion, twin } }
}
