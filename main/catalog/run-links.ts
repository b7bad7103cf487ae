// How runs relate: by an id that they took over, by their launcher, and by the folders they write to.
import type { Database } from './database'

export class RunLinks {
  constructor(private readonly database: Database) {}

  /** From now on `id` means that run, and so do the ids that meant `id`. */
  addAlias(id: string, runId: string): void {
    this.database.run('UPDATE run_aliases SET run_id = ? WHERE run_id = ?', runId, id)
    this.database.run('INSERT OR REPLACE INTO run_aliases VALUES (?, ?)', id, runId)
  }

  /** The runs that a launched command, such as a sweep, has started. */
  jobsOf(launcherId: string): string[] {
    return this.ids('SELECT id FROM runs WHERE launcher_id = ? ORDER BY rowid', launcherId)
  }

  setLauncher(id: string, launcherId: string): void {
    this.database.run('UPDATE runs SET launcher_id = ? WHERE id = ?', launcherId, id)
  }

  addOutputFolders(id: string, folders: string[]): void {
    for (const folder of folders)
      this.database.run('INSERT OR IGNORE INTO output_folders VALUES (?, ?)', folder, id)
  }

  /** The other runs of this host that wrote to one of the folders, or are one. */
  runsWritingTo(host: string, folders: string[], exceptId: string): string[] {
    const sql = `SELECT runs.id FROM json_each(:folders) AS folder
        CROSS JOIN output_folders ON output_folders.path = folder.value CROSS JOIN runs ON runs.id = run_id
        WHERE host = :host AND runs.id != :exceptId
      UNION SELECT runs.id FROM json_each(:folders) AS folder
        CROSS JOIN runs ON host = :host AND runs.path = folder.value WHERE runs.id != :exceptId`
    return this.ids(sql, {
      host,
      exceptId,
      folders: JSON.stringify(folders),
    })
  }

  /** Whether another job ran in that working folder at that time. */
  hadCompany(id: string, where: { host: string; cwd: string; from: number; to: number }): boolean {
    const sql = `SELECT id FROM runs
      WHERE host = :host AND id != :id AND launcher_id IS NOT :id
        AND observation ->> '$.launch.cwd' = :cwd
        AND status ->> 'startedAt' < :to AND coalesce(status ->> 'endedAt', :to) > :from
      LIMIT 1`
    return this.ids(sql, { id, ...where }).length > 0
  }

  /** Hands on what `fromId` wrote and started. */
  move(fromId: string, toId: string): void {
    this.database.run(
      'UPDATE OR IGNORE output_folders SET run_id = ? WHERE run_id = ?',
      toId,
      fromId,
    )
    this.database.run('UPDATE runs SET launcher_id = ? WHERE launcher_id = ?', toId, fromId)
  }

  private ids(sql: string, ...values: unknown[]): string[] {
    return this.database.all<{ id: string }>(sql, ...values).map(({ id }) => id)
  }
}
