import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { describeRun, familiesIn } from '../../testing/log-samples'
import { read, Workspace } from '../../testing/workspace'

describe.each(familiesIn(join(__dirname, 'samples')))('$file', ({ samples }) => {
  test.each(samples)('$name', async ({ log, expected }) => {
    const run = await read(log)
    expect(describeRun(run)).toEqual(expected)
  })

  test.each(samples)('$name, in two halves', async ({ log, expected }) => {
    const workspace = new Workspace()
    const middle = Math.floor(log.length / 2)
    const path = workspace.write('train.log', log.slice(0, middle))
    await workspace.add(path)
    appendFileSync(path, log.slice(middle))
    // The ending is left out: a log that is seen to grow counts as running.
    expect(describeRun(await workspace.add(path)).slice(1)).toEqual(expected.slice(1))
  })
})
