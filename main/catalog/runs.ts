import type { FactValues, RunStatus, RunSummary, SourceKind, TrashedRun } from '@shared/model'
import { FORMAT_TRAITS } from '../model/format-traits'
import {
  NOTHING_OBSERVED,
  type Choices,
  type Locator,
  type Observation,
  type RunRecord,
  type Standing,
} from '../model/run'
import type { FileCursor } from '../model/stream'
import type { Database } from './database'
import { NEWEST_FIRST, requireUnambiguous, resolveReference } from './run-references'

export type Labels = Partial<Pick<RunSummary, 'name' | 'tags' | 'notes' | 'color' | 'archived'>>

export interface NewRun {
  id: string
  name: string
  locator: Locator
  tags: string[]
  facts: FactValues
  addedAt: number
  status: RunStatus
}

interface Row {
  id: string
  name: string
  kind: SourceKind
  host: string
  path: string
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
}

const SUMMARY_COLUMNS =
  'id, name, kind, host, path, tags, notes, archived, color, added_at, revision, status'

const SHARED_FORMATS = [...FORMAT_TRAITS]
  .flatMap(([id, { isShared }]) => (isShared ? `'${id}'` : []))
  .join()

const IS_DORMANT = "NOT needs_follower AND kind IN ('file', 'folder') AND standing = 'listed'"

function toSummary(row: Row): RunSummary {
  return {
    id: row.id,
    name: row.name,
    ...(JSON.parse(row.status) as RunStatus),
    host: row.host,
    source: { kind: row.kind, path: row.path },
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
        locator: { kind: row.kind, host: row.host, path: row.path },
        observation: JSON.parse(row.observation),
        choices: JSON.parse(row.choices),
        standing: row.standing,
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

  /** The run that has this path as its source, or reads it as a stream. Runs may share a config. */
  idAt(host: string, path: string): string | undefined {
    const sql = `SELECT id FROM runs WHERE host = :host AND path = :path
      UNION ALL SELECT runs.id FROM streams CROSS JOIN runs ON runs.id = run_id WHERE host = :host AND streams.path = :path
        AND format NOT IN (${SHARED_FORMATS}) AND kind != 'stored'`
    return this.ids(sql, { host, path })[0]
  }

  /** Whether the path is read by a listed run that is nothing but files. */
  isFileRun(host: string, path: string): boolean {
    const run = this.get(this.idAt(host, path) ?? '')
    return run?.locator.kind === 'file' && run.standing === 'listed'
  }

  /** The run's own id or, if it was joined to another, that one's. */
  shownAs(id: string): string {
    if (this.get(id)?.standing !== 'joined') return id
    const sql = "SELECT runs.id FROM runs, json_each(choices, '$.joined') WHERE value = ?"
    const [later] = this.ids(sql, id)
    return later ? this.shownAs(later) : id
  }

  wasRemoved(host: string, path: string): boolean {
    return (
      this.ids('SELECT id FROM removed_runs WHERE host = ? AND path = ?', host, path).length > 0
    )
  }

  launchedIds(): Set<string> {
    return new Set(
      this.ids("SELECT id FROM runs WHERE kind = 'launched' UNION SELECT id FROM removed_runs"),
    )
  }

  needingFollower(): string[] {
    return this.ids("SELECT id FROM runs WHERE needs_follower AND standing != 'deleted'")
  }

  /** Runs read from files that may yet grow again, the most recently changed first. */
  dormant(): string[] {
    return this.ids(`SELECT id FROM runs WHERE ${IS_DORMANT} ORDER BY revision DESC`)
  }

  /** The files on that host of the runs that are dormant. */
  dormantFiles(host: string): { run: string; path: string; file: FileCursor }[] {
    const sql = `SELECT run_id AS run, streams.path, file FROM runs JOIN streams ON run_id = runs.id
      WHERE host = ? AND ${IS_DORMANT}`
    return this.database
      .all<{ run: string; path: string; file: string }>(sql, host)
      .map((row) => ({ ...row, file: JSON.parse(row.file) }))
  }

  add({ id, name, locator, tags, facts, addedAt, status }: NewRun): void {
    const choices: Choices = { facts, series: [] }
    this.database.run(
      'DELETE FROM removed_runs WHERE host = ? AND path = ?',
      locator.host,
      locator.path,
    )
    this.database.run(
      `INSERT INTO runs (id, name, kind, host, path, tags, color, added_at, revision, needs_follower, status, observation, choices)
       VALUES (:id, :name, :kind, :host, :path, :tags, :color, :addedAt, :revision, 1, :status, :observation, :choices)`,
      {
        id,
        name,
        ...locator,
        tags: JSON.stringify(tags),
        color: this.database.nextCount('runs') - 1,
        addedAt,
        revision: this.database.nextCount('revision'),
        status: JSON.stringify(status),
        observation: JSON.stringify(NOTHING_OBSERVED),
        choices: JSON.stringify(choices),
      },
    )
  }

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

  saveLabels(id: string, { name, tags, notes, color, archived }: Labels): void {
    const columns = Object.entries({
      name,
      notes,
      color,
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
    this.update(id, { ...locator })
  }

  setNeedsFollower(id: string, needsFollower: boolean): void {
    this.database.run('UPDATE runs SET needs_follower = ? WHERE id = ?', Number(needsFollower), id)
  }

  /** Remembers the source, so that a watched folder does not bring the run back. */
  remove(id: string): void {
    const sql =
      'INSERT OR REPLACE INTO removed_runs SELECT id, host, path, ? FROM runs WHERE id = ?'
    this.database.run(sql, this.database.nextCount('revision'), id)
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
