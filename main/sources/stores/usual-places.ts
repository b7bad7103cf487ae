// Looks for trackers' stores where they usually lie: in a project's folder under the home folder.
import type { FoundStore } from '@shared/run-files'
import type { Host } from '../../hosts/host'
import { isDatasetFolder, isNeverARun } from '../files/file-kinds'

const MAX_DEPTH = 3
const MAX_FOLDERS = 1000
const MAX_STORES = 12
const LARGE_FOLDER = 200
/** macOS asks the user before any program looks into some of these. */
const PASSED_OVER =
  /^(Library|Applications|Desktop|Documents|Downloads|Movies|Music|Pictures|AppData|snap|(ana|mini)(conda|forge)\d?)$/

/** Each with what one of its entries must be called. */
const FOLDERS = new Map<string, [tool: string, entry: RegExp]>([
  ['wandb', ['Weights & Biases', /^(offline-)?run-/]],
  ['mlruns', ['MLflow', /^\d+$/]],
  ['trackio', ['Trackio', /\.db$/]],
  ['ray_results', ['Ray Tune', /./]],
])
const FILES = new Map([
  ['mlflow.db', 'MLflow'],
  ['optuna.db', 'Optuna'],
])

/** The last changed first. */
export async function storesInUsualPlaces(
  host: Host,
  env: NodeJS.ProcessEnv,
): Promise<FoundStore[]> {
  const { join, basename } = host.paths
  const list = (folder: string) => host.list(folder).catch(() => [])
  const home = await host.resolve('~')
  const candidates = new Map([
    [
      env.TRACKIO_DIR ?? join(env.HF_HOME ?? join(home, '.cache', 'huggingface'), 'trackio'),
      'trackio',
    ],
    [join(env.WANDB_DIR ?? home, 'wandb'), 'wandb'],
  ])
  const depths = new Map([[home, 0]])
  for (const [folder, depth] of depths) {
    const entries = await list(folder)
    const hasDatabase = entries.some(({ name }) => name === 'mlflow.db')
    for (const { name, isFolder, isLink } of entries) {
      const path = join(folder, name)
      // Beside a database, `mlruns` has only its artifacts.
      if (name === 'mlruns' && hasDatabase) continue
      const mayOpen =
        isFolder &&
        !isLink &&
        !isNeverARun(name) &&
        !isDatasetFolder(name) &&
        !PASSED_OVER.test(name)
      if ((isFolder ? FOLDERS : FILES).has(name)) candidates.set(path, name)
      else if (
        mayOpen &&
        depth < MAX_DEPTH &&
        depths.size < MAX_FOLDERS &&
        entries.length < LARGE_FOLDER
      )
        depths.set(path, depth + 1)
    }
  }
  const stores = await Promise.all(
    [...candidates].map(async ([path, name]) => {
      const info = await host.stat(path).catch(() => null)
      const [tool, entry] = FOLDERS.get(name) ?? [FILES.get(basename(path))!]
      const isStore = info && (!entry || (await list(path)).some((one) => entry.test(one.name)))
      return isStore ? { path, tool, modifiedAt: info.modifiedAt } : []
    }),
  )
  return stores
    .flat()
    .sort((a, b) => b.modifiedAt - a.modifiedAt)
    .slice(0, MAX_STORES)
}
