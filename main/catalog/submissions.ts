import type { FactValues } from '@shared/model'
import type { Submission } from '@shared/submission'
import type { ProcessIdentity } from '../model/process-identity'
import type { Database } from './database'

/** A submission whose outcome the user has not been told. */
export interface OpenSubmission {
  id: string
  /** Equal for equal requests. */
  key: string
  host: string
  at: number
  submission: Submission
  name?: string
  tags: string[]
  facts: FactValues
  project?: string
  /** The id of the run that it continues. */
  resumes?: string
  /** The process that is at it. Null once that has given up. */
  holder: ProcessIdentity | null
  /** The scheduler's id, once it is known. */
  job?: string
  /** Its runs are in the catalog. */
  isAdopted?: boolean
}

export class Submissions {
  constructor(private readonly database: Database) {}

  all(): OpenSubmission[] {
    return this.database
      .all<{ submission: string }>('SELECT submission FROM open_submissions')
      .map(({ submission }) => JSON.parse(submission))
  }

  save(open: OpenSubmission): void {
    const sql = 'INSERT OR REPLACE INTO open_submissions VALUES (?, ?)'
    this.database.run(sql, open.id, JSON.stringify(open))
  }

  remove(id: string): void {
    this.database.run('DELETE FROM open_submissions WHERE id = ?', id)
  }
}
