import type { Alert, News } from '@shared/alerts'
import type { RunState, RunStatus } from '@shared/model'
import type { Database } from './database'

const KEPT_ALERTS = 500

/** A run that has been seen live, and whose end has not been told. */
export interface Watch {
  run: string
  /** Until its first look: the step that it had reached when it was first read. */
  oldUntilStep: number | null
  state: RunState
  updatedAt: number | null
  /** It is still being read, or its host cannot be reached. */
  isStale: 0 | 1
}

/** What has been told, what waits to be, and who tells it, among all processes. */
export class Alerts {
  constructor(private readonly database: Database) {}

  /** Any process that sees a run live says so, whether or not it raises alerts itself. */
  watch(run: string, { step, headline }: RunStatus): void {
    // Where points have no steps, all that the first look finds must count as old.
    const oldUntilStep = step ?? (headline.length > 0 ? Infinity : null)
    const sql = `INSERT INTO alert_watches VALUES (?, ?, 1)
      ON CONFLICT DO UPDATE SET is_open = 1 WHERE NOT is_open`
    this.database.run(sql, run, oldUntilStep)
  }

  /** For a run that was launched from here, so that all that happens to it is news. */
  watchFromStart(run: string): void {
    this.database.run('INSERT OR REPLACE INTO alert_watches VALUES (?, NULL, 1)', run)
  }

  noteLook(run: string, staysOpen: boolean): void {
    const sql = 'UPDATE alert_watches SET old_until_step = NULL, is_open = ? WHERE run_id = ?'
    this.database.run(sql, Number(staysOpen), run)
  }

  watches(): Watch[] {
    return this.database.all(
      `SELECT id AS run, old_until_step AS oldUntilStep, status ->> 'state' AS state,
         status ->> 'updatedAt' AS updatedAt,
         status ->> 'offline' OR status ->> 'importing' IS NOT NULL AS isStale
       FROM alert_watches CROSS JOIN runs ON id = run_id WHERE is_open AND standing IN ('listed', 'launcher')`,
    )
  }

  isClaimed(run: string, key: string): boolean {
    return !!this.database.get('SELECT 1 FROM alert_claims WHERE run_id = ? AND key = ?', run, key)
  }

  /** Only the first claim of a key counts. Without news, it is never told. */
  claim(run: string, key: string, news: News | null, wasMissed: boolean, now: number): void {
    const sql = 'INSERT OR IGNORE INTO alert_claims VALUES (?, ?, ?, ?, ?)'
    this.database.run(sql, run, key, news && JSON.stringify(news), Number(wasMissed), now)
  }

  /** When the oldest and the newest untold news were claimed. */
  waitingSince(wasMissed: boolean): { oldest: number; newest: number } | undefined {
    const sql = `SELECT min(claimed_at) AS oldest, max(claimed_at) AS newest FROM alert_claims
      WHERE news IS NOT NULL AND was_missed = ? HAVING count(*) > 0`
    return this.database.get(sql, Number(wasMissed))
  }

  /** Makes one alert of the untold news, unless another process just has. */
  raise(wasMissed: boolean, compose: (news: News[]) => Omit<Alert, 'id'>): Alert | undefined {
    const { database } = this
    const untold = 'news IS NOT NULL AND was_missed = ?'
    return database.write(() => {
      const sql = `SELECT news FROM alert_claims WHERE ${untold} ORDER BY rowid`
      const rows = database.all<{ news: string }>(sql, Number(wasMissed))
      if (rows.length === 0) return undefined
      const alert = compose(rows.map(({ news }) => JSON.parse(news)))
      const { id } = database.run('INSERT INTO alerts (alert) VALUES (?)', JSON.stringify(alert))
      database.run(`UPDATE alert_claims SET news = NULL WHERE ${untold}`, Number(wasMissed))
      const isUnsent = "SELECT 1 FROM alert_deliveries WHERE alert_id = id AND state = 'waiting'"
      database.run(
        `DELETE FROM alerts WHERE id <= ? AND NOT EXISTS (${isUnsent})`,
        id - KEPT_ALERTS,
      )
      return { ...alert, id }
    })
  }

  lastId(): number {
    return this.database.get<{ id: number | null }>('SELECT max(id) AS id FROM alerts')!.id ?? 0
  }

  after(id: number): Alert[] {
    return this.alerts('SELECT id, alert FROM alerts WHERE id > ? ORDER BY id', id)
  }

  newest(limit = KEPT_ALERTS): Alert[] {
    return this.alerts('SELECT id, alert FROM alerts ORDER BY id DESC LIMIT ?', limit)
  }

  /** Those that no screen has shown yet. */
  takeUnseen(): Alert[] {
    if (!this.database.get('SELECT 1 FROM alerts WHERE NOT is_seen')) return []
    const sql = 'UPDATE alerts SET is_seen = 1 WHERE NOT is_seen RETURNING id, alert'
    return this.alerts(sql).sort((a, b) => a.id - b.id)
  }

  private alerts(sql: string, ...values: unknown[]): Alert[] {
    return this.database
      .all<{ id: number; alert: string }>(sql, ...values)
      .map(({ id, alert }) => ({ id, ...JSON.parse(alert) }))
  }
}
