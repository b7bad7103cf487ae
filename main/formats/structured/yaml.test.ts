import { expect, test } from 'vitest'
import { range, stepLines, Workspace } from '../../testing/workspace'

function runWith(name, config) {
  const workspace = new Workspace()
  workspace.write('run/train.log', stepLines(1, 5))
  workspace.write(`run/${name}`, config)
  return workspace.add(workspace.path('run'))
}

test('an alias inside its own anchor is kept as it was written', async () => {
  const { settings } = await runWith('config.yaml', 'a: &a\n  k0: *a\n  k1: [*a]\nlr: 1')
  expect(settings).toEqual({ 'a.k0': '*a', 'a.k1': '["*a"]', lr: 1 })
})

test('an anchor may be used hundreds of times, and own keys beat merged ones', async () => {
  const layers = range(1, 300).map((index) => `l${index}: {size: ${index}, <<: *base}\n`)
  const config = `base: &base {size: 0, act: relu}\n${layers.join('')}`
  const { settings } = await runWith('config.yaml', config)
  expect(settings).toMatchObject({ 'l300.size': 300, 'l300.act': 'relu' })
})

test('a tag is kept, unless it only names a plain type', async () => {
  const config =
    "a: !new:Flip [1]\nb: !!python/tuple [1, 2]\nc: !!float 0.5\nd: !!python/name:max ''"
  const { settings } = await runWith('config.yaml', config)
  expect(settings).toEqual({ a: '["!new:Flip",1]', b: '[1,2]', c: 0.5, d: '!!python/name:max' })
})

const chain = (count, link) =>
  `a0: &a0 x\n${range(1, count)
    .map((index) => `a${index}: &a${index} ${link(`*a${index - 1}`)}\n`)
    .join('')}`

test.each([
  ['doubling aliases', 'config.yaml', chain(60, (alias) => `[${alias}, ${alias}]`), /expand/],
  ['a chain of aliases', 'config.yaml', chain(5000, (alias) => `[${alias}]`), /deeply/],
  ['deep YAML', 'config.yaml', `a: ${'['.repeat(20_000)}${']'.repeat(20_000)}`, /deeply/],
  ['deep JSON', 'config.json', `${'{"a":'.repeat(20_000)}1${'}'.repeat(20_000)}`, /deeply/],
])('%s: the run is read, and says why its config is not', async (_, name, config, reason) => {
  const { warnings, step } = await runWith(name, config)
  expect([step, warnings]).toEqual([5, [expect.stringMatching(reason)]])
})
