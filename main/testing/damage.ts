// Spoils a catalog that no process has open. Each returns the bytes that it leaves.
import { readFileSync, writeFileSync } from 'node:fs'
import { loadSqlite } from '../catalog/sqlite'

/** Overwrites a table's first page, so the catalog opens and only queries of that table fail. */
export function damageTable(path, table) {
  const connection = new (loadSqlite())(path)
  const page = connection
    .prepare('SELECT rootpage FROM sqlite_schema WHERE name = ?')
    .pluck()
    .get(table)
  const size = connection.pragma('page_size', { simple: true })
  connection.close()
  writeFileSync(path, readFileSync(path).fill(0xab, (page - 1) * size, page * size))
  return readFileSync(path)
}

export function damageHeader(path) {
  writeFileSync(path, readFileSync(path).fill(0xab, 0, 100))
  return readFileSync(path)
}

export function makeNewer(path) {
  new (loadSqlite())(path).exec('PRAGMA user_version = 999').close()
  return readFileSync(path)
}
