import { parquetMetadata, parquetReadObjects } from 'hyparquet'
import { expect, test } from 'vitest'
import { exported, parseLines } from '../../testing/exporting'
import { stampedSteps } from '../../testing/stamped'
import { copyStore } from '../../testing/stores'
import { stepLines, Workspace } from '../../testing/workspace'

const fileOf = (bytes) => new Uint8Array(bytes).buffer

/** As JSON lines have it: no cell for a metric that a row lacks, and words for what is not finite. */
const asLine = (row, line) =>
  Object.fromEntries(
    Object.entries(row)
      .filter(([name, cell]) => cell !== null || name in line)
      .map(([name, cell]) => [name, cell instanceof Date ? cell.toJSON() : cell])
      .map(([name, cell]) => [
        name,
        typeof cell === 'number' && !Number.isFinite(cell) ? `${cell}` : cell,
      ]),
  )

test('Parquet holds the rows of the JSON lines, in several groups', async () => {
  const workspace = new Workspace()
  const long = await workspace.add(workspace.write('long.log', stepLines(1, 50_010)))
  const log = `${stampedSteps(1, 5, Date.UTC(2026, 0, 1))}step 6 loss nan val.loss 2\nstep 7 loss inf val.loss 1\n`
  const short = await workspace.add(workspace.write('é.log', log))
  const runs = [long, short]
  const file = fileOf(await exported(workspace, runs, 'parquet'))
  const lines = parseLines(await exported(workspace, runs, 'jsonl'))
  const { num_rows: count, row_groups: groups } = parquetMetadata(file)
  expect([count, groups.length]).toEqual([50_017n, 2])
  const rows = await parquetReadObjects({ file, rowStart: 49_990 })
  const last = lines.slice(49_990)
  expect(rows.map((row, at) => asLine(row, last[at]))).toEqual(last)
  expect(rows.at(-2)).toMatchObject({ run: 'é', step: 6, loss: NaN, 'val.loss': 2 })
})

test("samples come only on request, with a time and no step, and leave the summary's counts alone", async () => {
  const workspace = new Workspace()
  const run = (await workspace.addAll(copyStore(workspace, 'wandb'))).find(
    ({ system }) => system.length > 0,
  )
  const { key, count, min, max } = run.system[0]
  const as = (format, withSystem) => exported(workspace, [run], format, { withSystem })
  const samples = parseLines(await as('jsonl', true)).filter((row) => key in row)
  const values = samples.map((row) => row[key])
  expect([values.length, Math.min(...values), Math.max(...values)]).toEqual([count, min, max])
  expect(samples[0]).toMatchObject({ step: null, attempt: null, time: expect.any(String) })

  for (const format of ['csv', 'jsonl', 'parquet', 'summary', 'passport', 'passport-json'])
    expect([
      (await as(format, false)).includes(key),
      (await as(format, true)).includes(key),
    ]).toEqual([false, true])
  const { system, ...summary } = JSON.parse(await as('summary', true))
  expect(summary).toEqual(JSON.parse(await as('summary', false)))
  expect(system[0].mean).toBeCloseTo(values.reduce((sum, value) => sum + value) / count, 9)
})
