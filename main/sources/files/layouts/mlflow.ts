// A run of MLflow's file store. Experiments, models, datasets and traces have a `meta.yaml` too.
import { META, readMeta } from '../../stores/mlflow-files'
import { nameOfMlflowRun } from '../../stores/mlflow-run'
import type { Detector } from './detector'

const RUN_PARTS = ['metrics', 'params']
const NO_RUNS = ['models', 'datasets', 'traces', 'tags']

export const mlflow: Detector = async ({ path, listing, reader }) => {
  if (listing.files('meta').length === 0) return null
  const { host } = reader
  const file = host.paths.join(path, META)
  const read = await reader.remembered(file, () => readMeta(host, path))
  const isDamaged = !read && RUN_PARTS.every((name) => listing.subfolders.includes(name))
  const meta = read ?? {}
  if (!meta.experiment_id && !isDamaged) return null
  const id = isDamaged ? host.paths.basename(path) : meta.status && (meta.run_id ?? meta.run_uuid)
  if (!id) return { absorbed: NO_RUNS }
  if (meta.lifecycle_stage === 'deleted') return { absorbed: listing.subfolders }
  return {
    streams: [{ path: file, format: 'store', keepsText: false, lane: 'store', split: null }],
    name: nameOfMlflowRun(id, meta.run_name ?? meta.name ?? null, {}),
    absorbed: listing.subfolders,
    isOneJob: true,
    hints: {
      store: {
        tool: 'mlflow',
        startedAt: Number(meta.start_time) || null,
        endedAt: Number(meta.end_time) || null,
      },
    },
  }
}
