import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { homeAt } from '../../hosts/local/home'
import { copyJob, events, printed } from '../../testing/jobs'
import { Workspace } from '../../testing/workspace'
import { Monitor } from '../monitor'

/** A catalog of version 3, which holds one Lightning job as three runs, with its folder moved here. */
function releasedCatalog() {
  const workspace = new Workspace()
  const folder = copyJob(workspace, 'lightning-all-loggers', 'digits')
  const home = homeAt(workspace.path('released'))
  mkdirSync(home.folder)
  writeFileSync(
    home.catalog,
    gunzipSync(readFileSync(join(__dirname, '../../testing/fixtures/catalog-3.sqlite.gz'))),
  )
  workspace.monitor.close()
  workspace.monitor = new Monitor({ home })
  for (const table of ['runs', 'streams', 'watched_folders'])
    workspace.monitor.catalog.database.run(
      `UPDATE ${table} SET path = replace(path, '/srv/lab/digits', ?)`,
      folder,
    )
  return { workspace, folder, ids: () => workspace.ask('runs.list').runs.map(({ id }) => id) }
}

test('runs of an earlier catalog are offered to be one, and are so only on request', async () => {
  const { workspace, folder, ids } = releasedCatalog()
  const before = ids()
  expect(workspace.ask('runs.list').runs.map(({ project }) => project)).toEqual([
    'digits',
    'digits',
    'digits',
  ])
  await workspace.ask('runs.label', {
    changes: [{ run: 'digits/train', notes: 'Keep.', tags: ['a'] }],
  })
  const apart = await workspace.addAll(folder)
  expect([ids(), apart.map(({ regrouping }) => regrouping.runs.length)]).toEqual([
    before,
    [2, 2, 2],
  ])

  const { run: id } = await workspace.ask('runs.regroup', { run: before[0] })
  expect(ids()).toEqual([id])
  for (const old of before)
    expect(await workspace.run(old)).toMatchObject({
      id,
      notes: 'Keep.',
      tags: ['a'],
      state: 'succeeded',
      attempts: 1,
      regrouping: null,
    })
  expect((await workspace.run(id)).points('val_loss')).toHaveLength(8)
})

test.each([
  ['become one run by themselves', {}, 1],
  ['stay apart once the user has worked on one', { notes: 'Mine.' }, 2],
])('parts that show only later to be one job %s', async (_how, labels, count) => {
  const workspace = new Workspace()
  const write = (last) => {
    workspace.write('root/a.log', printed(1, last))
    workspace.write('root/x/y/events.out.tfevents.1.a.1.0', events(1, last))
    return workspace.addAll(workspace.path('root'))
  }
  const [{ id }, ...others] = await write(1)
  expect(others).toHaveLength(1)
  await workspace.ask('runs.label', { changes: [{ run: id, ...labels }] })
  expect(await write(9)).toHaveLength(count)
  expect((await workspace.run(id)).step).toBe(9)
})
