// What MLflow's two kinds of store have in common.
import type { RunState } from '@shared/model'
import { isObject, parseJson } from '../../formats/structured/json'
import type { StoreRow, StoreRun } from '../../formats/trackers/store-records'
import { parseSetting } from '../../model/settings/values'

export interface MlflowRun {
  id: string
  name: string | null
  experiment: string | undefined
  /** A word in a database, and a number in a folder. */
  status: string
  startedAt: number | null
  endedAt: number | null
  isDeleted: boolean
  params: Record<string, string>
  tags: Record<string, string>
  parentName: string | undefined
  pictureFolders: string[]
}

export const NAME_TAG = 'mlflow.runName'
export const PARENT_TAG = 'mlflow.parentRunId'
const TABLES_TAG = 'mlflow.loggedArtifacts'

const STATES: [RegExp, RunState, string?][] = [
  [/^(1|RUNNING)$/, 'running'],
  [/^(3|FINISHED)$/, 'succeeded'],
  [/^(4|FAILED)$/, 'failed', 'MLflow says that it failed'],
  [/^(5|KILLED)$/, 'cancelled', 'MLflow says that it was killed'],
]

/** Before MLflow 1.29 a run need not have a name. */
export function nameOfMlflowRun(
  id: string,
  name: string | null,
  tags: Record<string, string>,
): string {
  const script = tags['mlflow.source.name']
    ?.split(/[\\/]/)
    .at(-1)
    ?.replace(/\.\w+$/, '')
  const isTelling = script && !/^(ipykernel_launcher|__main__)$/.test(script)
  return tags[NAME_TAG]?.trim() || name?.trim() || (isTelling ? script : id.slice(0, 8))
}

/** `log_table` lists its files in a tag: `[{"path": "preds.json", "type": "table"}]`. */
function tableFilesOf(tag = ''): string[] {
  const listed = parseJson(tag)
  return (Array.isArray(listed) ? listed : [])
    .filter(isObject)
    .flatMap(({ path, type }) => (type === 'table' && typeof path === 'string' ? path : []))
}

/** The tags that MLflow adds itself are left out. They name the user, among others. */
export function describeMlflowRun(run: MlflowRun): StoreRun {
  const { tags, experiment, parentName } = run
  const [, state = null, cause] = STATES.find(([pattern]) => pattern.test(run.status)) ?? []
  const own = Object.entries(tags).filter(
    ([name, value]) => !/^_?mlflow\./.test(name) && value.length < 60,
  )
  return {
    name: nameOfMlflowRun(run.id, run.name, tags),
    project: experiment === 'Default' ? undefined : experiment,
    notes: tags['mlflow.note.content'],
    tags: [
      ...(parentName ? [`parent:${parentName}`] : []),
      ...own.map(([name, value]) => `${name}:${value}`),
    ],
    state,
    cause,
    startedAt: run.startedAt,
    endedAt: state === 'running' ? null : run.endedAt,
    settings: Object.fromEntries(
      Object.entries(run.params).map(([name, value]) => [name, parseSetting(value)]),
    ),
    pictureFolders: run.pictureFolders,
    // A table is written again for each row that it gains, so it is taken when the run has ended.
    tableFiles: state === 'running' ? undefined : tableFilesOf(tags[TABLES_TAG]),
    problem: run.isDeleted ? 'The run has been deleted in MLflow.' : undefined,
  }
}

const SYSTEM = 'system/'

/** Versions before 1.0 count seconds. */
export function mlflowRow(key: string, step: number, time: number, value: number): StoreRow {
  const ms = time < 1e11 ? time * 1000 : time
  const isSample = key.startsWith(SYSTEM) && /_(percentage|megabytes|watts)$/.test(key)
  return isSample ? [key.slice(SYSTEM.length), null, ms, value] : [key, step, ms || null, value]
}
