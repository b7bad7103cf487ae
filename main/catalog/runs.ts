import type { FactValues, RunStatus, RunSummary, TrashedRun } from '@shared/model'
import { FORMAT_TRAITS } from '../model/format-traits'
import { projectOfFolder } from '../model/projects'
import {
  NOTHING_OBSERVED,
  type Choices,
  type Locator,
  type Observation,
  type RunRecord,
  type Standing,
} from '../model/run'
import { STORED } from '../model/source-traits'
import type { FileCursor } from '../model/stream'
import type { Database } from './database'
import { NEWEST_FIRST, requireUnambiguous, resolveReference } from './run-references'

/** A null project is the one that follows from the run's folder. */
export type Labels = Partial<
  Pick<RunSummary, 'name' | 'tags' | 'notes' | 'color' | 'archived' | 'project'>
>

export interface NewRun {
  id: string
  name: string
  locator: Locator
  tags: string[]
  facts: FactValues
  addedAt: number
  status: RunStatus
  project?: string | null
  projectFolder?: string | null
}

interface Row {
  id: string
  name: string
  kind: string
  host: string
  path: string
  key: string
  tags: string
  color: number
  added_at: number
  revision: number
  status: string
  observation: string
  choices: string
  notes: string
  archived: number
  standing: Standing
  project: string | null
  project_folder: string | null
  launcher_id: string | null
  may_regroup: number
}

const SUMMARY_COLUMNS =
  'id, name, kind, host, path, key, tags, notes, archived, color, added_at, revision, status, project, project_folder'

const SHARED_FORMATS = [...FORMAT_TRAITS]
  .flatMap(([id, { isShared }]) => (isShared ? `'${id}'` : []))
  .join()

const IS_OF_KINDS = 'kind IN (SELECT value FROM json_each(:kinds))'
const IS_DORMANT = `NOT needs_follower AND standing = 'listed' AND ${IS_OF_KINDS}`

function toSummary(row: Row): RunSummary {
  return {
    id: row.id,
    name: row.name,
    ...(JSON.parse(row.status) as RunStatus),
    host: row.host,
    source: { kind: row.kind, path: row.path, ...(row.key && { key: row.key }) },
    project: row.project ?? projectOfFolder(row.project_folder ?? ''),
    tags: JSON.parse(row.tags),
    notes: row.notes,
    archived: row.archived === 1,
    color: row.color,
    addedAt: row.added_at,
    revision: row.revision,
  }
}

export class Runs {
  constructor(private readonly database: Database) {}

  revision(): number {
    return this.database.get<{ value: number }>(
      "SELECT value FROM counters WHERE name = 'revision'",
    )!.value
  }

  changedAfter(revision: number): RunSummary[] {
    const sql = `SELECT ${SUMMARY_COLUMNS} FROM runs WHERE revision > ? AND standing = 'listed' ${NEWEST_FIRST}`
    return this.database.all<Row>(sql, revision).map(toSummary)
  }

  removedAfter(revision: number): string[] {
    const sql = `SELECT id FROM removed_runs WHERE revision > :revision
      UNION SELECT id FROM runs WHERE revision > :revision AND standing != 'listed'`
    return this.ids(sql, { revision })
  }

  get(id: string): RunRecord | undefined {
    const row = this.database.get<Row>('SELECT * FROM runs WHERE id = ?', id)
    return (
      row && {
        summary: toSummary(row),
        locator: {
          kind: row.kind,
          host: row.host,
          path: row.path,
          ...(row.key && { key: row.key }),
        },
        observation: JSON.parse(row.observation),
        choices: JSON.parse(row.choices),
        standing: row.standing,
        launcherId: row.launcher_id,
        mayRegroup: row.may_regroup === 1,
      }
    )
  }

  /** See `resolveReference`. */
  resolve(reference: string): RunRecord {
    return this.get(resolveReference(this.database, reference))!
  }

  requireUnambiguous(reference: string): void {
    requireUnambiguous(this.database, reference)
  }

  /**
   * The run that has this path as its source, or reads it as a stream. Runs may share a config,
   * and those of a store or a sweep share its files, so only their keys tell them apart.
   */
  idAt(host: string, path: string, key = ''): string | undefined {
    return this.idsAt(host, path, key)[0]
  }

  /** All such runs. Jobs that ran one after the other may have written the same file. */
  idsAt(host: string, path: string, key = ''): string[] {
    const sql = `SELECT id FROM runs WHERE host = :host AND path = :path AND key = :key
      UNION ALL SELECT runs.id FROM streams CROSS JOIN runs ON runs.id = run_id WHERE host = :host AND streams.path = :path
        AND format NOT IN (${SHARED_FORMATS}) AND kind != '${STORED}' AND coalesce(section, key) = :key`
    return [...new Set(this.ids(sql, { host, path, key }))]
  }

  /** The name of a run that reads this file, be it only as its config. */
  nameOfReader(host: string, path: string): string | undefined {
    const sql = `SELECT name FROM streams JOIN runs ON runs.id = run_id
      WHERE streams.path = ? AND host = ? AND kind != '${STORED}'`
    return this.database.get<{ name: string }>(sql, path, host)?.name
  }

  /** The run's own id or, if it was joined to another, that one's. */
  shownAs(id: string): string {
    if (this.get(id)?.standing !== 'joined') return id
    const sql = "SELECT runs.id FROM runs, json_each(choices, '$.joined') WHERE value = ?"
    const [later] = this.ids(sql, id)
    return later ? this.shownAs(later) : id
  }

  wasRemoved(host: string, path: string, key = ''): boolean {
    const sql = 'SELECT id FROM removed_runs WHERE host = ? AND path = ? AND key = ?'
    return this.ids(sql, host, path, key).length > 0
  }

  /** The ids of the runs of these kinds, and of all that were removed. */
  knownIds(kinds: string[]): Set<string> {
    const sql = `SELECT id FROM runs WHERE ${IS_OF_KINDS} UNION SELECT id FROM removed_runs`
    return new Set(this.ids(sql, { kinds: JSON.stringify(kinds) }))
  }

  needingFollower(): string[] {
    return this.ids("SELECT id FROM runs WHERE needs_follower AND standing != 'deleted'")
  }

  needingFollowerOn(host: string, kinds: string[]): string[] {
    const sql = `SELECT id FROM runs WHERE needs_follower AND standing != 'deleted'
      AND host = :host AND ${IS_OF_KINDS}`
    return this.ids(sql, { host, kinds: JSON.stringify(kinds) })
  }

  /** The runs with a backlog, the oldest first. */
  importing(): string[] {
    return this.ids(`SELECT id FROM runs WHERE needs_follower AND standing != 'deleted'
      AND status ->> 'importing' IS NOT NULL ORDER BY rowid`)
  }

  /** The listed runs of these kinds that need no follower, the most recently changed first. */
  dormant(kinds: string[]): string[] {
    const sql = `SELECT id FROM runs WHERE ${IS_DORMANT} ORDER BY revision DESC`
    return this.ids(sql, { kinds: JSON.stringify(kinds) })
  }

  /** The files on that host of the runs that are dormant. */
  dormantFiles(kinds: string[], host: string): { run: string; path: string; file: FileCursor }[] {
    const sql = `SELECT run_id AS run, streams.path, file FROM runs JOIN streams ON run_id = runs.id
      WHERE host = :host AND ${IS_DORMANT}`
    return this.database
      .all<{ run: string; path: string; file: string }>(sql, { host, kinds: JSON.stringify(kinds) })
      .map((row) => ({ ...row, file: JSON.parse(row.file) }))
  }

  add(run: NewRun): void {
    const { id, name, locator, tags, facts, addedAt, status } = run
    const choices: Choices = { facts, series: [] }
    this.database.run(
      'DELETE FROM removed_runs WHERE host = :host AND path = :path AND key = :key',
      { key: '', ...locator },
    )
    this.database.run(
      `INSERT INTO runs (id, name, kind, host, path, key, tags, color, added_at, revision, needs_follower, status, observation, choices,
         project, project_folder, may_regroup)
       VALUES (:id, :name, :kind, :host, :path, :key, :tags, :color, :addedAt, :revision, 1, :status, :observation, :choices,
         :project, :projectFolder, 1)`,
      {
        id,
        name,
        key: '',
        ...locator,
        tags: JSON.stringify(tags),
        color: this.database.nextCount('runs') - 1,
        addedAt,
        revision: this.database.nextCount('revision'),
        status: JSON.stringify(status),
        observation: JSON.stringify(NOTHING_OBSERVED),
        choices: JSON.stringify(choices),
        project: run.project ?? null,
        projectFolder: run.projectFolder ?? null,
      },
    )
  }

  /** Only for `updateStatus`, which works the status out. */
  saveStatus(
    id: string,
    status: RunStatus,
    observation: Observation,
    needsFollower: boolean,
  ): void {
    this.forgetProfile(id)
    this.update(id, {
      status: JSON.stringify(status),
      observation: JSON.stringify(observation),
      needs_follower: Number(needsFollower),
    })
  }

  saveChoices(id: string, choices: Choices): void {
    this.forgetProfile(id)
    this.update(id, { choices: JSON.stringify(choices) })
  }

  saveLabels(id: string, { name, tags, notes, color, archived, project }: Labels): void {
    const columns = Object.entries({
      name,
      notes,
      color,
      project,
      tags: tags && JSON.stringify(tags),
      archived: archived === undefined ? undefined : Number(archived),
    }).filter(([, value]) => value !== undefined)
    if (columns.length > 0) this.update(id, Object.fromEntries(columns))
  }

  setStanding(id: string, standing: Standing): void {
    this.update(id, { standing, deleted_at: standing === 'deleted' ? Date.now() : null })
  }

  /** The last deleted first. */
  trashed(): TrashedRun[] {
    const sql = `SELECT ${SUMMARY_COLUMNS}, deleted_at FROM runs WHERE standing = 'deleted'
      ORDER BY deleted_at DESC`
    return this.database
      .all<Row & { deleted_at: number }>(sql)
      .map((row) => ({ ...toSummary(row), deletedAt: row.deleted_at }))
  }

  deletedBefore(time: number): string[] {
    return this.ids("SELECT id FROM runs WHERE standing = 'deleted' AND deleted_at < ?", time)
  }

  /** What the table of all runs needs of a run, kept for as long as the run does not change. */
  profile<Profile>(id: string): Profile | undefined {
    const sql = 'SELECT profile FROM profiles WHERE run_id = ?'
    const row = this.database.get<{ profile: string }>(sql, id)
    return row && JSON.parse(row.profile)
  }

  saveProfile(id: string, profile: object): void {
    this.database.run('INSERT OR REPLACE INTO profiles VALUES (?, ?)', id, JSON.stringify(profile))
  }

  relocate(id: string, locator: Locator): void {
    this.update(id, { key: '', ...locator })
  }

  /** For a run whose folder is learnt after it was added. One that it has already stays. */
  noteProjectFolder(id: string, folder: string): void {
    const sql = 'SELECT id FROM runs WHERE id = ? AND project_folder IS NULL'
    if (this.ids(sql, id).length > 0) this.update(id, { project_folder: folder })
  }

  /** One that the user has named stays. */
  noteProject(id: string, project: string): void {
    const sql = 'SELECT id FROM runs WHERE id = ? AND project IS NULL'
    if (this.ids(sql, id).length > 0) this.update(id, { project })
  }

  /** Has clients fetch the run again. With `addedAt`, it also moves in their lists. */
  touch(id: string, addedAt = this.get(id)!.summary.addedAt): void {
    this.update(id, { added_at: addedAt })
  }

  setNeedsFollower(id: string, needsFollower: boolean): void {
    const sql =
      'UPDATE runs SET needs_follower = :needs WHERE id = :id AND needs_follower != :needs'
    this.database.run(sql, { id, needs: Number(needsFollower) })
  }

  /** Remembers the source, so that a watched folder does not bring the run back. */
  remove(id: string): void {
    const sql =
      'INSERT OR REPLACE INTO removed_runs SELECT id, host, path, key, ? FROM runs WHERE id = ?'
    const revision = this.database.nextCount('revision')
    this.database.run(sql, revision, id)
    // A job's files may lie anywhere, and are found again by paths that are not the run's own.
    const ofFiles = `INSERT OR REPLACE INTO removed_runs
      SELECT runs.id, host, streams.path, coalesce(section, key), ? FROM runs JOIN streams ON run_id = runs.id
      WHERE runs.id = ? AND format NOT IN (${SHARED_FORMATS}) AND (section IS NOT NULL OR details ->> 'evidence' IS NOT NULL)`
    this.database.run(ofFiles, revision, id)
    this.discard(id)
  }

  /** Leaves no trace of the run. */
  discard(id: string): void {
    this.database.run('DELETE FROM runs WHERE id = ?', id)
  }

  private forgetProfile(id: string): void {
    this.database.run('DELETE FROM profiles WHERE run_id = ?', id)
  }

  private update(id: string, columns: Record<string, unknown>): void {
    const assignments = Object.keys(columns).map((column) => `${column} = :${column}`)
    const sql = `UPDATE runs SET ${assignments.join(', ')}, revision = :revision WHERE id = :id`
    this.database.run(sql, { ...columns, id, revision: this.database.nextCount('revision') })
  }

  private ids(sql: string, ...values: unknown[]): string[] {
    return this.database.all<{ id: string }>(sql, ...values).map((row) => row.id)
  }
}
