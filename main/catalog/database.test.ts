import { spawn } from 'node:child_process'
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import {
  existsSync,
  readdirSync,
  readFileSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { damageTable } from '../testing/damage'
import { stepLines, Workspace } from '../testing/workspace'
import { usableBackups } from './backups'
import { Catalog } from './catalog'
import { Database } from './database'
import { MIGRATIONS } from './migrations'
import { replaceCatalog } from './replacing'
import { loadSqlite } from './sqlite'

const NEXT = "ALTER TABLE runs ADD COLUMN mood TEXT; UPDATE runs SET name = 'migrated'"

/** A workspace whose catalog holds one run, and is still open. */
async function withRun() {
  const workspace = new Workspace()
  await workspace.add(workspace.write('first.log', stepLines(1, 50)))
  return { workspace, path: workspace.home.catalog }
}

function open(path, ...later) {
  const database = new Database(path, 1000, [...MIGRATIONS, ...later])
  onTestFinished(() => database.close())
  return database
}

const standing = (database) => ({
  ...database.get('PRAGMA user_version'),
  ...database.get('SELECT name FROM runs'),
})
const BEFORE = { user_version: MIGRATIONS.length, name: 'first' }

test('a migration comes after one private backup, which holds the last commit', async () => {
  const { workspace, path } = await withRun()
  expect(usableBackups(path)).toEqual([])
  const migrated = { user_version: MIGRATIONS.length + 1, name: 'migrated' }
  expect(standing(open(path, NEXT))).toEqual(migrated)
  expect(standing(open(path, NEXT))).toEqual(migrated)

  const [backup] = usableBackups(path)
  expect(readdirSync(join(workspace.home.folder, 'backups'))).toHaveLength(1)
  expect(statSync(backup.path).mode & 0o077).toBe(0)
  expect(standing(open(backup.path))).toEqual(BEFORE)
})

test('a migration that fails takes back those before it', async () => {
  const { path } = await withRun()
  expect(() => open(path, NEXT, 'UPDATE missing SET x = 1')).toThrow('no such table')
  expect(standing(open(path))).toEqual(BEFORE)
  expect(open(path).get('SELECT * FROM runs')).not.toHaveProperty('mood')
})

test('without a backup there is no migration', async () => {
  const { workspace, path } = await withRun()
  writeFileSync(join(workspace.home.folder, 'backups'), 'a file in the way')
  expect(() => open(path, NEXT)).toThrow('EEXIST')
  expect(standing(open(path))).toEqual(BEFORE)
})

test('a process stops writing once a newer one has migrated its catalog', async () => {
  const { workspace, path } = await withRun()
  const newer = open(path, NEXT)
  await expect(workspace.add(workspace.write('b.log', stepLines(1, 2)))).rejects.toThrow('newer')
  expect(() => workspace.ask('preferences.set', { key: 'a', value: 1 })).toThrow('newer')
  expect(newer.all('SELECT name FROM runs')).toEqual([{ name: 'migrated' }])
})

test('damage that one process has met keeps the next from writing, until it is mended', async () => {
  const { workspace, path } = await withRun()
  workspace.monitor.close()
  const whole = readFileSync(path)
  const damaged = damageTable(path, 'log_chunks')
  const first = open(path)
  expect(() => first.all('SELECT * FROM log_chunks')).toThrow('malformed')
  const next = open(path)
  for (const database of [first, next]) {
    expect(standing(database)).toEqual(BEFORE)
    expect(() => database.run("UPDATE runs SET name = 'x'")).toThrow('damaged')
    expect(() => database.backUp()).toThrow('damaged')
    database.close()
  }
  expect(readFileSync(path).equals(damaged)).toBe(true)

  writeFileSync(path, whole)
  expect(open(path).run("UPDATE runs SET name = 'x'").changes).toBe(1)
  expect(existsSync(`${path}-damaged`)).toBe(false)
})

const RUINS = {
  'cut in half': (path) => truncateSync(path, statSync(path).size / 2),
  'emptied beside its log': (path) => {
    truncateSync(path)
    writeFileSync(`${path}-wal`, 'the last commits')
  },
  'without a version': (path) => new (loadSqlite())(path).exec('PRAGMA user_version = 0').close(),
}

test.each(Object.keys(RUINS))('a catalog %s is refused, and set aside as it is', async (ruin) => {
  const { workspace, path } = await withRun()
  workspace.monitor.close()
  RUINS[ruin](path)
  const filesIn = (folder) =>
    readdirSync(folder).map(
      (name) =>
        `${name} ${createHash('sha1')
          .update(readFileSync(join(folder, name)))
          .digest('hex')}`,
    )
  const before = filesIn(workspace.home.folder)
  expect(() => Catalog.open(path)).toThrow('it is damaged')
  expect(filesIn(replaceCatalog(path).setAsideIn)).toEqual(expect.arrayContaining(before))
  expect(open(path).all('SELECT * FROM runs')).toEqual([])
})

test('a backup that is damaged, newer or no catalog replaces nothing', async () => {
  const { workspace, path } = await withRun()
  const { database } = workspace.monitor.catalog
  const [damaged, newer] = [database.backUp().path, database.backUp().path]
  damageTable(damaged, 'series')
  open(newer, NEXT).close()
  workspace.monitor.close()
  expect(() => replaceCatalog(path, damaged)).toThrow('is damaged')
  expect(() => replaceCatalog(path, newer)).toThrow('not a catalog that this version')
  expect(() => replaceCatalog(path, workspace.path('first.log'))).toThrow('not a catalog')
  expect(readdirSync(workspace.home.folder).sort()).toEqual(['backups', 'catalog.sqlite'])
})

/** Holds the write lock for a second and a half, and lets go only to commit. */
const BUSY_NEIGHBOUR = `
  const database = require(process.argv[1])(process.argv[2])
  const work = database.transaction(() => {
    database.exec("UPDATE counters SET value = value + 1 WHERE name = 'revision'")
    console.log('working')
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50)
  })
  for (let round = 0; round < 30; round++) work.immediate()`

test('a write outwaits a neighbour that keeps committing', async () => {
  const { path } = await withRun()
  const database = open(path)
  const sqlite = Number(process.versions.napi) < 10 ? 'better-sqlite3-node20' : 'better-sqlite3'
  const neighbour = spawn(process.execPath, ['-e', BUSY_NEIGHBOUR, sqlite, path])
  const ended = once(neighbour, 'close')
  await once(neighbour.stdout, 'data')
  expect(database.run("UPDATE runs SET name = 'patient'").changes).toBe(1)
  expect(await ended).toEqual([0, null])
})
