// A run of MLflow's file store. Experiments, models, datasets and traces have a `meta.yaml` too.
import { META, readMeta } from '../../stores/mlflow-files'
import { nameOfMlflowRun } from '../../stores/mlflow-run'
import type { Detector } from './detector'

const NO_RUNS = ['models', 'datasets', 'traces', 'tags']

export const mlflow: Detector = async ({ path, listing, reader }) => {
  if (listing.files('meta').length === 0) return null
  const { host } = reader
  const file = host.paths.join(path, META)
  const meta = await reader.remembered(file, () => readMeta(host, path))
  if (!meta?.experiment_id) return null
  const id = meta.run_id ?? meta.run_uuid
  if (!id || !meta.status) return { absorbed: NO_RUNS }
  if (meta.lifecycle_stage === 'deleted') return { absorbed: listing.subfolders }
  return {
    streams: [{ path: file, format: 'store', keepsText: false, lane: 'store', split: null }],
    name: nameOfMlflowRun(id, meta.run_name ?? meta.name ?? null, {}),
    absorbed: listing.subfolders,
    isOneJob: true,
    hints: { store: { tool: 'mlflow', startedAt: Number(meta.start_time) || null } },
  }
}
