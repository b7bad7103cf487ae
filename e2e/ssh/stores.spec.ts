import { statSync } from 'node:fs'
import { join } from 'node:path'
import { loadSqlite } from '../../main/catalog/sqlite'
import { copyStore } from '../../main/testing/stores'
import { apiOf } from '../support/api'
import { connectBox, test } from '../support/ssh-server'
import { expect } from '../support/stepwatch'

test('stores and their media read as they do locally', async ({ stepwatch, box }) => {
  await connectBox(stepwatch, box, 'builtin')
  const folder = copyStore(stepwatch, '', 'stores')
  const essence = (runs) =>
    runs.map(({ name, state, series, settings, media }) => ({
      name,
      state,
      series,
      settings,
      media,
    }))
  const remote = await stepwatch.json('add', `box:${folder}`)
  expect(remote).toHaveLength(20)
  expect(essence(remote)).toEqual(essence(await stepwatch.json('inspect', folder)))
})

for (const journal of ['DELETE', 'WAL'])
  test(`a live database (${journal}) is read whole, and only its changes cross the link`, async ({
    stepwatch,
    box,
  }) => {
    await connectBox(stepwatch, box, 'builtin')
    const path = join(copyStore(stepwatch, 'trackio'), 'lab17.db')
    const writer = new (loadSqlite())(path)
    writer.pragma(`journal_mode = ${journal}`)
    writer.exec(
      'CREATE TABLE ballast AS SELECT randomblob(6000000); PRAGMA wal_checkpoint(TRUNCATE)',
    )
    const insert = writer.prepare(
      "INSERT INTO metrics (run_id, run_name, timestamp, step, metrics) VALUES ('live', 'live', ?, ?, ?)",
    )
    const log = (step) => insert.run(new Date().toISOString(), step, `{"loss": ${1 / step}}`)
    log(1)
    const ask = apiOf((await stepwatch.serve()).url)
    await ask('runs.add', { source: `box:${path}` })
    const count = async () => (await ask('runs.get', { run: 'live' })).series[0]?.count
    await expect.poll(count).toBe(1)

    const sentBefore = box.wire.bytesToClient
    let last = 1
    const logging = setInterval(() => log(++last), 150)
    await expect.poll(count, { timeout: 60_000 }).toBeGreaterThan(10)
    clearInterval(logging)
    await expect.poll(count, { timeout: 60_000 }).toBe(last)
    writer.close()
    expect((await ask('runs.get', { run: 'live' })).attempts).toBe(1)
    expect(box.wire.bytesToClient - sentBefore).toBeLessThan(statSync(path).size / 2)
  })
