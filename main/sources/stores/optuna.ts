// Each trial of an Optuna study is a run, and its intermediate values are its one curve.
import type { RunState } from '@shared/model'
import { isObject, parseJson } from '../../formats/structured/json'
import { timeOfDate, type DatabaseKind } from './database-kind'
import type { Tables } from './database-reader'

interface Trial {
  trial_id: number
  number: number
  study_id: number
  study_name: string
  state: string
  datetime_start: string
  datetime_complete: string | null
  /** Before Optuna 2.4. */
  value?: number | null
}

const TRIALS = 'SELECT trials.*, study_name FROM trials JOIN studies USING (study_id)'
/** A study that was made anew numbers its trials as before, so a key has the trial's start too. */
const OF_KEY = 'trial_id = CAST(? AS INTEGER)'

const STATES = new Map<string, [RunState, string?]>([
  ['RUNNING', ['running']],
  ['COMPLETE', ['succeeded']],
  ['PRUNED', ['cancelled', 'Pruned by Optuna']],
  ['FAIL', ['failed', 'Optuna says that the trial failed']],
])
const NOT_FINITE = new Map<unknown, number>([
  ['INF_POS', Infinity],
  ['INF_NEG', -Infinity],
])

const keyOf = (trial: Trial) => `${trial.trial_id} ${trial.datetime_start}`
const nameOf = ({ study_name, number }: Trial) =>
  `${study_name.startsWith('no-name-') ? '' : `${study_name}-`}trial-${number}`
const valueOf = (value: number | null, type: unknown) => value ?? NOT_FINITE.get(type) ?? NaN
const hasIntermediateTable = (tables: Tables) =>
  tables.columnsOf('trial_intermediate_values').length > 0

function objectiveName(tables: Tables, key: string, index: number): string {
  const sql = `SELECT value_json FROM study_system_attributes JOIN trials USING (study_id)
    WHERE ${OF_KEY} AND key = 'study:metric_names'`
  const names = parseJson(tables.all<{ value_json: string }>(sql, key)[0]?.value_json ?? '')
  return String(
    (Array.isArray(names) && names[index]) || (index === 0 ? 'objective' : `objective_${index}`),
  )
}

/** A choice is stored as its index. */
function settingsOf(tables: Tables, key: string): object {
  const rows = tables.all<{ param_name: string; param_value: number; distribution_json: string }>(
    `SELECT * FROM trial_params WHERE ${OF_KEY}`,
    key,
  )
  return Object.fromEntries(
    rows.map(({ param_name, param_value, distribution_json }) => {
      const distribution = parseJson(distribution_json)
      const choices =
        isObject(distribution) &&
        isObject(distribution.attributes) &&
        distribution.attributes.choices
      return [param_name, Array.isArray(choices) ? choices[param_value] : param_value]
    }),
  )
}

function objectivesOf(tables: Tables, trial: Trial, key: string): [string, number][] {
  // A pruned trial's value is only its last intermediate one.
  if (trial.state !== 'COMPLETE') return []
  if (!hasIntermediateTable(tables)) return [['objective', trial.value ?? NaN]]
  return tables
    .all<{ objective: number; value: number | null; value_type?: string }>(
      `SELECT * FROM trial_values WHERE ${OF_KEY}`,
      key,
    )
    .map(({ objective, value, value_type }) => [
      objectiveName(tables, key, objective),
      valueOf(value, value_type),
    ])
}

export const optuna: DatabaseKind = {
  tool: 'optuna',
  recognizes: (tables) => tables.columnsOf('trial_params').includes('distribution_json'),

  runs: (tables) =>
    tables.all<Trial>(`${TRIALS} WHERE state != 'WAITING' ORDER BY trial_id`).map((trial) => ({
      key: keyOf(trial),
      name: nameOf(trial),
      startedAt: timeOfDate(trial.datetime_start),
      endedAt: timeOfDate(trial.datetime_complete),
    })),

  run(tables, key) {
    const [trial] = tables.all<Trial>(`${TRIALS} WHERE ${OF_KEY}`, key)
    if (!trial || keyOf(trial) !== key) return null
    const [state = null, cause] = STATES.get(trial.state) ?? []
    const extras = tables
      .all<{ key: string; value_json: string }>(
        `SELECT * FROM trial_user_attributes WHERE ${OF_KEY}`,
        key,
      )
      .map((row) => [row.key, parseJson(row.value_json)] as const)
    return {
      name: nameOf(trial),
      project: trial.study_name.startsWith('no-name-') ? undefined : trial.study_name,
      notes: extras
        .flatMap(([name, value]) => (typeof value === 'string' ? `${name}: ${value}` : []))
        .join('\n'),
      state,
      cause,
      startedAt: timeOfDate(trial.datetime_start),
      endedAt: timeOfDate(trial.datetime_complete),
      settings: settingsOf(tables, key),
      results: Object.fromEntries([
        ...extras.filter(([, value]) => typeof value === 'number'),
        ...objectivesOf(tables, trial, key),
      ]),
    }
  },

  rowTables(tables, key) {
    const name = objectiveName(tables, key, 0)
    return [
      {
        table: hasIntermediateTable(tables) ? 'trial_intermediate_values' : 'trial_values',
        where: OF_KEY,
        timeOf: () => null,
        rowsOf: (row) => [
          [
            name,
            row.step,
            null,
            valueOf(row.intermediate_value ?? row.value ?? null, row.intermediate_value_type),
          ],
        ],
      },
    ]
  },
}
