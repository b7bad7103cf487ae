import type { ProcessIdentity } from '../model/process-identity'
import type { Database } from './database'

export interface Lease {
  runId: string
  generation: number
}

/** A holder that has not renewed for this long is paused or hung, and loses its leases. */
const EXPIRY_MS = 10_000
export const LEASE_RENEWAL_MS = 3000

export class LeaseLostError extends Error {}

/** Gives each run one follower, among all the processes that share the catalog. */
export class Leases {
  constructor(private readonly database: Database) {}

  acquire(
    runId: string,
    me: ProcessIdentity,
    isDead: (holder: ProcessIdentity) => boolean,
  ): Lease | null {
    const isFree = () => {
      const sql = 'SELECT holder, renewed_at FROM leases WHERE run_id = ?'
      const lease = this.database.get<{ holder: string; renewed_at: number }>(sql, runId)
      // The clock may have been set back, so a renewal far in the future has expired too.
      return (
        !lease ||
        Math.abs(Date.now() - lease.renewed_at) > EXPIRY_MS ||
        isDead(JSON.parse(lease.holder))
      )
    }
    if (!isFree()) return null
    return this.database.write(() => {
      if (!isFree() || !this.database.get('SELECT 1 FROM runs WHERE id = ?', runId)) return null
      const generation = this.database.nextCount('leases')
      const sql = 'INSERT OR REPLACE INTO leases VALUES (?, ?, ?, ?)'
      this.database.run(sql, runId, generation, JSON.stringify(me), Date.now())
      return { runId, generation }
    })
  }

  /** Commits the work only if the lease is still held, so a holder that wakes late writes nothing. */
  commit<Result>(lease: Lease, work: () => Result): Result {
    return this.database.write(() => {
      const sql = 'SELECT renewed_at FROM leases WHERE run_id = ? AND generation = ?'
      const held = this.database.get<{ renewed_at: number }>(sql, lease.runId, lease.generation)
      if (!held) throw new LeaseLostError()
      // Renewing with every commit would write one more page for every line.
      if (Math.abs(Date.now() - held.renewed_at) > LEASE_RENEWAL_MS) this.renew(lease)
      return work()
    })
  }

  /** Returns whether the lease was still held. */
  renew({ runId, generation }: Lease): boolean {
    const sql = 'UPDATE leases SET renewed_at = ? WHERE run_id = ? AND generation = ?'
    return this.database.run(sql, Date.now(), runId, generation).changes === 1
  }

  release({ runId, generation }: Lease): void {
    this.database.run('DELETE FROM leases WHERE run_id = ? AND generation = ?', runId, generation)
  }

  revokeAllOf(holder: ProcessIdentity): void {
    const held = `FROM leases WHERE holder ->> 'pid' = :pid AND holder ->> 'hostname' = :hostname`
    const { pid, hostname } = holder
    // Most often there are none, and then no other process's lock need be waited for.
    if (this.database.get(`SELECT 1 ${held}`, { pid, hostname }))
      this.database.run(`DELETE ${held}`, { pid, hostname })
  }

  /** Ends any holder's lease, before a change that its reader must not write over. */
  revoke(runId: string): void {
    this.database.run('DELETE FROM leases WHERE run_id = ?', runId)
  }
}
