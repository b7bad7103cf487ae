import type { DatabaseKind } from './database-kind'
import type { Tables } from './database-reader'
import { describeMlflowRun, mlflowRow, NAME_TAG, nameOfMlflowRun, PARENT_TAG } from './mlflow-run'

interface RunRow {
  run_uuid: string
  name: string | null
  experiment_id: number
  experiment: string
  status: string
  start_time: number | null
  end_time: number | null
  lifecycle_stage: string
  artifact_uri: string | null
}

interface MetricRow {
  key: string
  value: number
  timestamp: number
  step?: number
  is_nan?: number
}

const RUNS =
  'SELECT runs.*, experiments.name AS experiment FROM runs LEFT JOIN experiments USING (experiment_id)'

const pairsOf = (tables: Tables, table: 'params' | 'tags', id: string) =>
  Object.fromEntries(
    tables
      .all<{ key: string; value: string | null }>(
        `SELECT key, value FROM ${table} WHERE run_uuid = ?`,
        id,
      )
      .map(({ key, value }) => [key, String(value ?? '')]),
  )

function nameOf(tables: Tables, id: string | undefined): string | undefined {
  const [row] = tables.all<RunRow>('SELECT * FROM runs WHERE run_uuid = ?', id ?? '')
  return row && nameOfMlflowRun(row.run_uuid, row.name, pairsOf(tables, 'tags', row.run_uuid))
}

/** The stored path goes stale when the store is moved, so the usual places beside it come first. */
function artifactFolders({ experiment_id, run_uuid, artifact_uri }: RunRow): string[] {
  const own = `${experiment_id}/${run_uuid}/artifacts`
  const stated = artifact_uri?.replace(/^file:(\/\/)?/, '') ?? ''
  const isPath = stated.endsWith(`${run_uuid}/artifacts`) && !/^[\w-]{2,}:/.test(stated)
  return [
    `mlruns/${own}`,
    `mlartifacts/${own}`,
    `artifacts/${own}`,
    own,
    ...(isPath ? [stated] : []),
  ]
}

/** The database has no NaN and no infinity. */
const valueOf = ({ value, is_nan }: MetricRow) =>
  is_nan ? NaN : Math.abs(value) === Number.MAX_VALUE ? value * Infinity : value

export const mlflowDatabase: DatabaseKind = {
  tool: 'mlflow',
  recognizes: (tables) =>
    ['runs', 'metrics'].every((table) => tables.columnsOf(table).includes('run_uuid')),

  runs: (tables) =>
    tables
      .all<RunRow & { tag: string | null }>(
        `SELECT runs.*, tags.value AS tag FROM runs LEFT JOIN experiments USING (experiment_id)
           LEFT JOIN tags ON tags.run_uuid = runs.run_uuid AND key = ?
         WHERE 'deleted' NOT IN (runs.lifecycle_stage, coalesce(experiments.lifecycle_stage, ''))
         ORDER BY start_time`,
        NAME_TAG,
      )
      .map(({ run_uuid, name, tag, start_time, end_time }) => ({
        key: run_uuid,
        name: nameOfMlflowRun(run_uuid, tag ?? name, {}),
        startedAt: start_time,
        endedAt: end_time,
      })),

  run(tables, key) {
    const [row] = tables.all<RunRow>(`${RUNS} WHERE run_uuid = ?`, key)
    if (!row) return null
    const tags = pairsOf(tables, 'tags', key)
    return describeMlflowRun({
      id: key,
      name: row.name,
      experiment: row.experiment,
      status: row.status,
      startedAt: row.start_time,
      endedAt: row.end_time,
      isDeleted: row.lifecycle_stage === 'deleted',
      params: pairsOf(tables, 'params', key),
      tags,
      parentName: nameOf(tables, tags[PARENT_TAG]),
      pictureFolders: artifactFolders(row),
    })
  },

  rowTables: () => [
    {
      table: 'metrics',
      where: 'run_uuid = ?',
      timeOf: (row: MetricRow) => row.timestamp,
      rowsOf: (row: MetricRow) => [mlflowRow(row.key, row.step ?? 0, row.timestamp, valueOf(row))],
    },
  ],
}
