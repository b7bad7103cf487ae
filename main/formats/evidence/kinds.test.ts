// Small logs that words alone misread, one for each kind of fault, with their answers beside them.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { read } from '../../testing/workspace'

const fixture = (name) => readFileSync(join(__dirname, '../fixtures/kinds', name))

test.each(JSON.parse(fixture('expected.json').toString()))('$file', async (answer) => {
  const run = await read(fixture(answer.file), answer.file)
  expect(run.ending).toBe(answer.ending)
  expect(run.attempts).toBe(answer.attempts ?? run.attempts)
  expect(run.elapsedSeconds).toBe(answer.elapsed_seconds ?? run.elapsedSeconds)
  expect(run.keys.filter((key) => answer.junk?.includes(key))).toEqual([])
  for (const { role, count, first, last, first_step, last_step } of answer.series) {
    const stated = { count, first, last, firstStep: first_step, lastStep: last_step }
    const known = Object.entries(stated).filter(([, value]) => value != null)
    const wanted = {
      ...Object.fromEntries(known),
      ...(role !== 'other' && { role }),
      hidden: false,
    }
    expect(run.series).toContainEqual(expect.objectContaining(wanted))
  }
})
