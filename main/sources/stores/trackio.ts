// Trackio keeps a database for each project. It does not record how a run ended.
import { isObject, parseJson } from '../../formats/structured/json'
import type { StoreRow } from '../../formats/trackers/store-records'
import { timeOfDate, type DatabaseKind, type RowTable } from './database-kind'
import type { Tables } from './database-reader'

interface MetricRow {
  timestamp: string
  step?: number
  metrics: Buffer | string
}

/** Older databases know a run only by its name. */
const keyColumn = (tables: Tables, table: string) =>
  tables.columnsOf(table).includes('run_id') ? 'run_id' : 'run_name'

const timeOf = ({ timestamp }: Pick<MetricRow, 'timestamp'>) => timeOfDate(timestamp)

function objectOf(json: Buffer | string | undefined): Record<string, unknown> {
  const value = parseJson(String(json))
  return isObject(value) ? value : {}
}

function leavesOf(logged: Record<string, unknown>, above = ''): [string, unknown][] {
  return Object.entries(logged).flatMap(([name, value]): [string, unknown][] => {
    const isGroup = isObject(value) && !('_type' in value) && above.length < 200
    if (isGroup) return leavesOf(value, `${above}${name}.`)
    return (Array.isArray(value) ? value.filter(isObject) : [value]).map((one) => [
      above + name,
      one,
    ])
  })
}

export const trackio: DatabaseKind = {
  tool: 'trackio',
  recognizes: (tables) =>
    ['run_name', 'metrics'].every((name) => tables.columnsOf('metrics').includes(name)),

  runs: (tables) =>
    tables
      .all<{ key: string; name: string; timestamp: string }>(
        `SELECT ${keyColumn(tables, 'metrics')} AS key, run_name AS name, min(timestamp) AS timestamp
         FROM metrics GROUP BY 1 ORDER BY 3`,
      )
      .map((row) => ({ key: row.key, name: row.name, startedAt: timeOf(row) })),

  run(tables, key, fileName) {
    const [first] = tables.all<MetricRow & { run_name: string }>(
      `SELECT run_name, timestamp FROM metrics WHERE ${keyColumn(tables, 'metrics')} = ? ORDER BY step LIMIT 1`,
      key,
    )
    if (!first) return null
    const sql = `SELECT config FROM configs WHERE ${keyColumn(tables, 'configs')} = ?`
    const hasConfigs = tables.columnsOf('configs').length > 0
    const {
      _Username,
      _Created,
      _Group: group,
      ...settings
    } = objectOf(hasConfigs ? tables.all<{ config: Buffer }>(sql, key).at(-1)?.config : '')
    const tags = typeof group === 'string' ? [`group:${group}`] : []
    return {
      name: first.run_name,
      project: fileName.replace(/\.db$/, ''),
      tags,
      state: null,
      startedAt: timeOf(first),
      endedAt: null,
      settings,
    }
  },

  rowTables: (tables) =>
    ['metrics', 'system_metrics']
      .filter((table) => tables.columnsOf(table).length > 0)
      .map((table): RowTable<MetricRow> => ({
        table,
        where: `${keyColumn(tables, table)} = ?`,
        timeOf,
        rowsOf: (row) =>
          leavesOf(objectOf(row.metrics)).map(([key, value]): StoreRow => [
            key,
            row.step ?? null,
            timeOf(row),
            value,
          ]),
      })),
}
