import type { JobReport, Tracking } from '@shared/jobs'
import type { Locator } from '../model/run'
import type { Database } from './database'

export interface KnownJob<Details = unknown> extends JobReport {
  /** Of the run that it is or would become. */
  locator: Locator
  /** Whatever its scheduler must remember, such as the paths of its logs. Never a secret. */
  details: Details
}

export interface SchedulerRecord {
  name: string
  isWatched: boolean
  /** When any process last began to ask. */
  askedAt: number | null
  answeredAt: number | null
  problem: string | null
}

/** The shorter id by which a tracking file may name a job: without its namespace, or its whole array. */
export const trackedAs = (id: string): string => id.replace(/^.*\/|[_+]\d+$/, '')

/** What schedulers last said, shared by all processes so that each is asked only once. */
export class Jobs {
  constructor(private readonly database: Database) {}

  schedulers(): SchedulerRecord[] {
    const sql = `SELECT name, watched, asked_at AS askedAt, answered_at AS answeredAt, problem
      FROM schedulers ORDER BY name`
    return this.database
      .all<Omit<SchedulerRecord, 'isWatched'> & { watched: number }>(sql)
      .map(({ watched, ...record }) => ({ ...record, isWatched: watched === 1 }))
  }

  scheduler(name: string): SchedulerRecord | undefined {
    return this.schedulers().find((record) => record.name === name)
  }

  /** True for the one process that may ask now. A clock that was set back makes the answer old too. */
  claimQuestion(name: string, maxAgeMs: number): boolean {
    const { askedAt = null } = this.scheduler(name) ?? {}
    if (askedAt !== null && Math.abs(Date.now() - askedAt) < maxAgeMs) return false
    const sql = `INSERT INTO schedulers (name, asked_at) VALUES (:name, :now)
      ON CONFLICT DO UPDATE SET asked_at = :now WHERE asked_at IS :askedAt`
    return this.database.run(sql, { name, now: Date.now(), askedAt }).changes === 1
  }

  saveProblem(name: string, problem: string): void {
    this.database.run('UPDATE schedulers SET problem = ? WHERE name = ?', problem, name)
  }

  saveAnswer(name: string, jobs: KnownJob[]): void {
    this.database.write(() => {
      const sql = 'UPDATE schedulers SET problem = NULL, answered_at = ? WHERE name = ?'
      this.database.run(sql, Date.now(), name)
      for (const job of jobs) this.save(name, job)
    })
  }

  setWatched(name: string, isWatched: boolean): void {
    const sql = `INSERT INTO schedulers (name, watched) VALUES (?, ?)
      ON CONFLICT DO UPDATE SET watched = excluded.watched`
    this.database.run(sql, name, Number(isWatched))
  }

  /** The runs of its jobs stay. */
  forget(name: string): void {
    this.database.run('DELETE FROM schedulers WHERE name = ?', name)
  }

  all(scheduler: string): KnownJob[] {
    const sql = 'SELECT job FROM jobs WHERE scheduler = ? ORDER BY rowid'
    return this.database.all<{ job: string }>(sql, scheduler).map(({ job }) => JSON.parse(job))
  }

  at({ host, path }: Locator): KnownJob | undefined {
    const sql = 'SELECT job FROM jobs WHERE scheduler = ? AND path = ?'
    const row = this.database.get<{ job: string }>(sql, host, path)
    return row && JSON.parse(row.job)
  }

  /** Null unless the job was running at the last answer, which is as old as its question. */
  seenRunningAt(locator: Locator): number | null {
    const { askedAt = null, answeredAt = null } = this.scheduler(locator.host) ?? {}
    if (answeredAt === null || this.at(locator)?.runState !== 'running') return null
    return Math.min(askedAt ?? answeredAt, answeredAt)
  }

  save(scheduler: string, job: KnownJob): void {
    const sql = `INSERT INTO jobs (scheduler, id, path, job) VALUES (?, ?, ?, ?)
      ON CONFLICT DO UPDATE SET path = excluded.path, job = excluded.job`
    this.database.run(sql, scheduler, job.id, job.locator.path, JSON.stringify(job))
  }

  /** For a row that stood for several jobs, such as an array's waiting tasks. */
  remove(scheduler: string, id: string): void {
    this.database.run('DELETE FROM jobs WHERE scheduler = ? AND id = ?', scheduler, id)
  }

  /** By the job's id, which may also be that of a whole array. */
  tracked(scheduler: string): Map<string, Tracking> {
    const sql = 'SELECT id, tracking FROM tracked_jobs WHERE scheduler = ? ORDER BY rowid'
    const rows = this.database.all<{ id: string; tracking: string }>(sql, scheduler)
    return new Map(rows.map(({ id, tracking }) => [id, JSON.parse(tracking)]))
  }

  replaceBatch(scheduler: string, batch: string, entries: Map<string, Tracking['settings']>): void {
    const ofBatch = "DELETE FROM tracked_jobs WHERE scheduler = ? AND tracking ->> 'batch' = ?"
    this.database.run(ofBatch, scheduler, batch)
    const sql = 'INSERT OR REPLACE INTO tracked_jobs VALUES (?, ?, ?)'
    for (const [id, settings] of entries)
      this.database.run(sql, scheduler, id, JSON.stringify({ batch, settings }))
  }

  tracking(scheduler: string, id: string): Tracking | null {
    const sql =
      'SELECT tracking FROM tracked_jobs WHERE scheduler = ? AND id IN (?, ?) ORDER BY length(id) DESC'
    const row = this.database.get<{ tracking: string }>(sql, scheduler, id, trackedAs(id))
    return row ? JSON.parse(row.tracking) : null
  }
}
