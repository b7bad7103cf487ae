import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { loadSqlite } from '../../catalog/sqlite'
import { LocalHost } from '../../hosts/local/local-host'
import { fitLabels } from '../../model/labels'
import { expandGlob } from '../../sources/files/glob'
import { Mirror } from '../../sources/stores/mirror'
import { copyStore } from '../../testing/stores'
import { range, stepLines, Workspace } from '../../testing/workspace'
import { dispatch } from '../runtime/dispatch'

const named = (from, to) => range(from, to).map((number) => `name${number}`)

/** Asks as a client does, and gives the refusal or null. */
async function refusal({ monitor }, name, payload) {
  const responder = { catalogPath: '', handlerOf: (one) => monitor.handlers[one], close() {} }
  const outcome = await dispatch(responder, name, payload)
  return outcome.ok ? null : outcome.error
}

async function withTags(tags) {
  const workspace = new Workspace()
  const { id } = await workspace.add(workspace.write('a.log', stepLines(1, 5)))
  workspace.monitor.catalog.runs.saveLabels(id, { tags })
  return {
    edit: (change) => refusal(workspace, 'runs.label', { changes: [{ run: id, ...change }] }),
    tagsNow: async () => (await workspace.run(id)).tags,
  }
}

describe('labels', () => {
  test('tags that are past the limits can be removed, by name or by leaving them out', async () => {
    const [long, longer] = ['x'.repeat(300), 'y'.repeat(400)]
    const { edit, tagsNow } = await withTags([long, longer, ' padded ', '', ...named(1, 300)])
    expect(await edit({ removedTags: [long, ' padded ', ''] })).toBeNull()
    expect(await edit({ tags: [longer, ...named(1, 299)] })).toBeNull()
    expect(await edit({ removedTags: named(1, 298) })).toBeNull()
    expect(await tagsNow()).toEqual([longer, 'name299'])
  })

  test('new tags count with those that the run has', async () => {
    const { edit, tagsNow } = await withTags(named(1, 150))
    expect(await edit({ addedTags: named(151, 201) })).toBe('A run can have at most 200 tags.')
    expect(await edit({ addedTags: ['x'.repeat(201)] })).toBe(
      'Each of the tags can have at most 200 characters.',
    )
    expect(await edit({ addedTags: named(100, 200) })).toBeNull()
    expect(await tagsNow()).toHaveLength(200)
  })

  test('a tag that was cut is removed by its whole text', async () => {
    const tags = ['x'.repeat(300)]
    const { edit, tagsNow } = await withTags(fitLabels({ tags }).labels.tags)
    await edit({ removedTags: tags })
    expect(await tagsNow()).toEqual([])
  })

  test('those of a launch are cut, with a warning for each', () => {
    const long = 'x'.repeat(3000)
    const { labels, warnings } = fitLabels({
      name: long,
      project: long,
      tags: [long, ...named(1, 200)],
    })
    const { name, project, tags } = labels
    expect([name, project, tags[0], tags].map(({ length }) => length)).toEqual([500, 200, 200, 200])
    expect(warnings).toHaveLength(4)
    expect(fitLabels({ name: 'short', tags: ['a'] }).warnings).toEqual([])
  })
})

test.each([
  [{ stopOn: range(0, 200).map(() => ({ kind: 'nan' })) }, 'There can be at most 200 rules.'],
  [{ watch: named(0, 100) }, 'There can be at most 100 paths to watch.'],
  [{ env: { A: 'x'.repeat(32_769) } }, 'Each of the variables can have at most 32,768 characters.'],
  [
    { env: Object.fromEntries(named(0, 1000).map((name) => [name, ''])) },
    'A run can be given at most 1,000 variables.',
  ],
])('a launch past a limit is refused in plain words (%#)', async (fields, expected) => {
  const request = { command: ['true'], ...fields }
  expect(await refusal(new Workspace(), 'runs.start', request)).toBe(expected)
})

test.each([
  ['rules.add', 200, (value) => ({ metric: 'loss', side: 'above', value })],
  ['views.save', 500, (number) => ({ name: `view ${number}`, view: {} })],
  ['webhooks.add', 100, (number) => ({ url: `http://127.0.0.1/hook/${number}` })],
])('%s stops at %i, but takes one that it has', async (name, most, payloadOf) => {
  const workspace = new Workspace()
  for (const number of range(1, most)) await workspace.ask(name, payloadOf(number))
  for (const _ of ['once', 'again'])
    expect(await refusal(workspace, name, payloadOf(0))).toContain(`at most ${most} `)
  expect(await refusal(workspace, name, payloadOf(1))).toBeNull()
})

test('a pattern that matches too much is refused, not cut', async () => {
  const workspace = new Workspace()
  const host = new LocalHost(workspace.home)
  const entries = named(0, 100_000).map((name) => ({ name, isFolder: false, isLink: false }))
  vi.spyOn(host, 'list').mockResolvedValue(entries)
  await expect(expandGlob(host, workspace.path('*'))).rejects.toThrow('more than 100,000 paths')
})

test("a tracker's database that finds no room for its copy says where", async () => {
  const workspace = new Workspace()
  const path = `${copyStore(workspace, 'mlflow-db')}/mlflow.db`
  const database = new (loadSqlite())(path)
  database.pragma('journal_mode = WAL')
  database.close()
  const full = Object.assign(new Error('no space left on device'), { code: 'ENOSPC' })
  const update = vi.spyOn(Mirror.prototype, 'update').mockRejectedValue(full)
  onTestFinished(() => update.mockRestore())
  await expect(workspace.add(path)).rejects.toThrow('no room for a copy of it in')
})
