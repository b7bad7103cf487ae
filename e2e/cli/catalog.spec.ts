import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { damageTable, makeNewer } from '../../main/testing/damage'
import { apiOf } from '../support/api'
import { expect, stepLines, test } from '../support/stepwatch'

const namesIn = async (stepwatch) => (await stepwatch.json('ls')).map(({ name }) => name)
const catalogIn = (folder) => join(folder, 'catalog.sqlite')

test('a damaged catalog is found, left alone, and replaced by its backup', async ({
  stepwatch,
}) => {
  await stepwatch.json('add', stepwatch.write('first.log', stepLines(1, 5)))
  const backup = await stepwatch.json('catalog backup')
  expect(await stepwatch.json('catalog check')).toMatchObject({ backups: [backup] })
  const damaged = damageTable(catalogIn(stepwatch.home), 'log_chunks')

  const refusal = { status: 1, stderr: expect.stringMatching(/damaged.*catalog restore/) }
  expect(await stepwatch.run(['catalog', 'check'])).toMatchObject(refusal)
  expect(await stepwatch.run(['add', stepwatch.write('b.log', stepLines(1, 2))])).toMatchObject(
    refusal,
  )
  expect(await namesIn(stepwatch)).toEqual(['first'])

  const { setAsideIn } = await stepwatch.json('catalog restore')
  expect(readFileSync(catalogIn(setAsideIn)).equals(damaged)).toBe(true)
  stepwatch.write('first.log', stepLines(6, 8), { flag: 'a' })
  expect((await stepwatch.json('logs', 'first')).lines.join('\n')).toBe(stepLines(1, 8).trim())
})

test('a newer catalog is set aside, and launched runs come back', async ({ stepwatch }) => {
  await stepwatch.run(['run', '--name', 'launched', '--', 'echo', 'step 1 loss 2'])
  const newer = makeNewer(catalogIn(stepwatch.home))
  expect((await stepwatch.run(['ls'])).stderr).toMatch(/Update Stepwatch.*catalog reset/)
  expect((await stepwatch.run(['catalog', 'restore'])).stderr).toContain('There is no backup')

  const { setAsideIn } = await stepwatch.json('catalog reset')
  expect(readFileSync(catalogIn(setAsideIn)).equals(newer)).toBe(true)
  expect(await stepwatch.points('launched', 'loss')).toEqual([[1, 2]])
})

test('a catalog that is in use is not replaced', async ({ stepwatch }) => {
  const ask = apiOf((await stepwatch.serve()).url)
  await ask('runs.add', { source: stepwatch.write('first.log', stepLines(1, 5)) })
  expect((await stepwatch.run(['catalog', 'reset'])).stderr).toContain('has the catalog open')
  await expect(ask('catalog.replace')).rejects.toThrow('in order')
  expect(await namesIn(stepwatch)).toEqual(['first'])
})
