// Finds the run that a user means.
import type { Database } from './database'

export const NEWEST_FIRST = 'ORDER BY added_at DESC, rowid DESC'
const MAX_LISTED = 6

const ambiguity = (reference: string, ids: string[]) =>
  new Error(`"${reference}" fits several runs: ${ids.join(', ')}. Give the id of one.`)

function listedWhere(database: Database, condition: string, reference: string): string[] {
  const sql = `SELECT id FROM runs WHERE standing = 'listed' AND (${condition}) ${NEWEST_FIRST} LIMIT ${MAX_LISTED}`
  return database.all<{ id: string }>(sql, { reference }).map(({ id }) => id)
}

/** An id that is not listed may be a sweep's command, or belong to a run that another has taken in. */
function successorOf(database: Database, id: string): string | undefined {
  const idOf = (sql: string) => database.get<{ id: string }>(sql, id)?.id
  const sql = 'SELECT standing FROM runs WHERE id = ?'
  const standing = database.get<{ standing: string }>(sql, id)?.standing
  if (standing === 'listed' || standing === 'launcher') return id
  const next =
    standing === 'joined'
      ? idOf("SELECT runs.id FROM runs, json_each(choices, '$.joined') WHERE value = ?")
      : idOf('SELECT run_id AS id FROM run_aliases WHERE id = ?')
  return next && successorOf(database, next)
}

/** A sweep's jobs have its name, which goes on meaning the command as a whole. */
function newestNamed(database: Database, name: string): string | undefined {
  const [newest] = listedWhere(database, 'name = :reference', name)
  const sql = `SELECT id FROM runs WHERE standing = 'launcher' AND name = ?
    AND id = (SELECT launcher_id FROM runs WHERE id = ?)`
  return newest && (database.get<{ id: string }>(sql, name, newest)?.id ?? newest)
}

/** Takes an id, a name (the newest run of that name), `last`, or a unique prefix of an id or name. */
export function resolveReference(database: Database, reference: string): string {
  const where = (condition: string) => listedWhere(database, condition, reference)
  const exact =
    successorOf(database, reference) ??
    newestNamed(database, reference) ??
    where(":reference = 'last'")[0]
  if (exact) return exact

  const matches = where("instr(id, :reference) = 1 OR instr('/' || name, '/' || :reference) > 0")
  if (matches.length === 1 && reference !== '') return matches[0]!
  if (matches.length > 1) throw ambiguity(reference, matches)
  throw new Error(
    reference === 'last' ? 'There are no runs yet.' : `There is no run "${reference}".`,
  )
}

/** For what cannot be undone: refuses a name that several runs have, or that begins another's id. */
export function requireUnambiguous(database: Database, reference: string): void {
  const matches = listedWhere(database, 'name = :reference OR instr(id, :reference) = 1', reference)
  if (matches.length > 1 && !matches.includes(reference)) throw ambiguity(reference, matches)
}
