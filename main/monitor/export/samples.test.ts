import { join } from 'node:path'
import { expect, test } from 'vitest'
import { exported, parseLines } from '../../testing/exporting'
import { Workspace } from '../../testing/workspace'

test("every format's fixtures keep all their points, in rows and through a bundle", async () => {
  const [here, there] = [new Workspace(), new Workspace()]
  const runs = await here.addAll(join(__dirname, '../../formats/fixtures'))
  expect(runs.length).toBeGreaterThan(5)
  const copies = await there.addAll(there.write('all', await exported(here, runs, 'bundle')))
  for (const [index, run] of runs.entries()) {
    const rows = parseLines(await exported(here, [run], 'jsonl')).filter((row) => !row.superseded)
    for (const { key, count } of run.series.filter(({ meanOf }) => !meanOf)) {
      const column = rows.some((row) => `${key} (metric)` in row) ? `${key} (metric)` : key
      const held = rows.filter((row) => column in row)
      expect.soft(held.length, `${run.name} ${key}`).toBe(count)
    }
    const { series, settings, facts, results, ending, cause, step, attemptList } = run
    const same = { series, settings, facts, results, ending, cause, step, attemptList }
    expect.soft(copies[index], run.name).toMatchObject(same)
  }
}, 60_000)
