import type { RunDocuments } from '../model/documents'
import type { Database } from './database'

export class Documents {
  constructor(private readonly database: Database) {}

  get<Kind extends keyof RunDocuments>(runId: string, kind: Kind): RunDocuments[Kind] | undefined {
    const sql = 'SELECT document FROM run_documents WHERE run_id = ? AND kind = ?'
    const row = this.database.get<{ document: string }>(sql, runId, kind)
    return row && JSON.parse(row.document)
  }

  /** Returns whether it changed. */
  save<Kind extends keyof RunDocuments>(
    runId: string,
    kind: Kind,
    document: RunDocuments[Kind],
  ): boolean {
    const sql = `INSERT INTO run_documents VALUES (?, ?, ?)
      ON CONFLICT DO UPDATE SET document = excluded.document WHERE document != excluded.document`
    return this.database.run(sql, runId, kind, JSON.stringify(document)).changes > 0
  }

  remove(runId: string, kind: keyof RunDocuments): void {
    this.database.run('DELETE FROM run_documents WHERE run_id = ? AND kind = ?', runId, kind)
  }

  move(fromRunId: string, toRunId: string): void {
    const sql = 'UPDATE OR IGNORE run_documents SET run_id = ? WHERE run_id = ?'
    this.database.run(sql, toRunId, fromRunId)
  }
}
