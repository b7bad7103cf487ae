import type { Alert, Delivery } from '@shared/alerts'
import type { Database } from './database'

const IS_WAITING = "state = 'waiting'"

/** An alert's turn to be sent to one webhook. */
export interface Turn {
  alert: Alert
  webhook: string
  /** How often it has been tried before. */
  tries: number
}

/** Which alert has reached which webhook. One that has not waits here, whichever process comes to send it. */
export class Deliveries {
  constructor(private readonly database: Database) {}

  /** Processes may know different webhooks, so each adds its own. With `toldAt`, the run's host has sent it. */
  add(alert: number, webhook: string, origin: string, toldAt: number | null): void {
    const sql = `INSERT OR IGNORE INTO alert_deliveries (alert_id, webhook, origin, state, done_at)
      SELECT id, ?, ?, ?, ? FROM alerts WHERE id = ?`
    const state: Delivery['state'] = toldAt === null ? 'waiting' : 'toldByHost'
    this.database.run(sql, webhook, origin, state, toldAt, alert)
  }

  /**
   * The oldest alert that waits for the webhook, if it is due. No other process gets it for `holdMs`.
   * A time further off than `longestMs` comes from a clock that was set back since.
   */
  take(webhook: string, now: number, holdMs: number, longestMs: number): Turn | undefined {
    const sql = `SELECT id, alert, tries, max(due_at, held_until) AS dueAt
      FROM alert_deliveries JOIN alerts ON id = alert_id
      WHERE webhook = ? AND ${IS_WAITING} ORDER BY id LIMIT 1`
    type Row = { id: number; alert: string; tries: number; dueAt: number }
    const due = () => {
      const row = this.database.get<Row>(sql, webhook)
      return row && (row.dueAt <= now || row.dueAt > now + longestMs + holdMs) ? row : undefined
    }
    const row =
      due() &&
      this.database.write(() => {
        const taken = due()
        if (taken) this.update(taken.id, webhook, 'due_at = 0, held_until = ?', now + holdMs)
        return taken
      })
    return row && { alert: { id: row.id, ...JSON.parse(row.alert) }, webhook, tries: row.tries }
  }

  /** Without a failure, it has arrived. */
  finish({ alert, webhook }: Turn, now: number, failure: string | null): void {
    const state: Delivery['state'] = failure === null ? 'sent' : 'failed'
    this.update(alert.id, webhook, 'state = ?, done_at = ?, failure = ?', state, now, failure)
  }

  putOff({ alert, webhook }: Turn, dueAt: number, failure: string): void {
    const change = 'tries = tries + 1, held_until = 0, due_at = ?, failure = ?'
    this.update(alert.id, webhook, change, dueAt, failure)
  }

  /** Ends the pauses, when there is reason to think that a webhook answers again. */
  hurry(): void {
    const condition = `${IS_WAITING} AND due_at > 0`
    if (this.database.get(`SELECT 1 FROM alert_deliveries WHERE ${condition}`))
      this.database.run(`UPDATE alert_deliveries SET due_at = 0 WHERE ${condition}`)
  }

  /** Without a webhook, for all. */
  giveUp(failure: string, webhook: string | null = null): void {
    const sql = `UPDATE alert_deliveries SET state = 'failed', failure = :failure
      WHERE ${IS_WAITING} AND webhook = coalesce(:webhook, webhook)`
    this.database.run(sql, { failure, webhook })
  }

  /** For each webhook that has any waiting, when the newest of them was raised. */
  waiting(): { webhook: string; raisedAt: number }[] {
    return this.database.all(
      `SELECT webhook, max(alert ->> 'at') AS raisedAt
       FROM alert_deliveries JOIN alerts ON id = alert_id WHERE ${IS_WAITING} GROUP BY webhook`,
    )
  }

  /** An earlier catalog did not note how a delivery went, so those are left out. */
  of(alert: number): Delivery[] {
    const sql = `SELECT webhook, origin, state, done_at AS at, failure FROM alert_deliveries
      WHERE alert_id = ? AND state IS NOT NULL`
    return this.database.all(sql, alert)
  }

  private update(alert: number, webhook: string, change: string, ...values: unknown[]): void {
    const sql = `UPDATE alert_deliveries SET ${change} WHERE alert_id = ? AND webhook = ?`
    this.database.run(sql, ...values, alert, webhook)
  }
}
