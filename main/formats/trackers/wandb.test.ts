import { appendFileSync, cpSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { beginJob, lossOf, printed } from '../../testing/jobs'
import { copyStore, png, wandbFile, wandbRecords } from '../../testing/stores'
import { range, read, Workspace } from '../../testing/workspace'

const { row, summary, config, run: named, metric, output, exit } = wandbRecords
const FILE = 'wandb/offline-run-20300101_000000-abc/run-abc.wandb'
const rows = (from, to) => range(from, to).map((step) => row(step, { loss: lossOf(1)(step) }))
const readRecords = (...records) => read(wandbFile(records.flat()), 'run-abc.wandb')

test("W&B's own folders give their runs whole, and `latest-run` adds none", async () => {
  const workspace = new Workspace()
  const folder = join(copyStore(workspace, 'wandb'), 'wandb')
  cpSync(join(folder, readdirSync(folder).at(-1)), join(folder, 'latest-run'), { recursive: true })
  const [full, crash, resumed, ...others] = await workspace.addAll(folder)
  expect(full).toMatchObject({
    name: 'tiny-full',
    project: 'lab17',
    tags: ['group:group-a', 'tiny', 'baseline'],
    notes: 'A tiny run.',
    state: 'succeeded',
    settings: { lr: 0.01, 'model.layers': 2, sizes: '[8,4]', late: 7 },
    results: { best_loss: 1 / 12 },
    keys: ['epoch', 'loss', 'shaky', 'stats.grad.norm', 'val/acc'],
  })
  expect(full.points('loss')).toEqual(range(0, 11).map((step) => [step, 1 / (step + 1)]))
  expect(full.points('shaky')[5]).toEqual([5, 'NaN'])
  expect(full.system.map(({ key }) => key)).toContain('system/memory')
  expect(workspace.logText(full)).toContain('step 11 loss 0.0833\n')
  expect(crash).toMatchObject({
    state: 'failed',
    exitStatus: 1,
    cause: 'RuntimeError: loss blew up',
  })
  expect([resumed.attempts, resumed.points('loss').length, others]).toEqual([2, 12, []])
})

test('any pieces of a growing file, with restarts between them, give the same run', async () => {
  const big = row(400, { loss: 0.01, note: range(1, 20_000).join() })
  const bytes = wandbFile([...rows(0, 399), output('a line\n'), big, output('another\n'), exit(0)])
  const property = fc.asyncProperty(
    fc.array(fc.noBias(fc.nat(bytes.length)), { maxLength: 6 }),
    async (cuts) => {
      const workspace = new Workspace()
      const path = workspace.write(FILE, '')
      let [from, run] = [0, null]
      for (const at of [...cuts.sort((a, b) => a - b), bytes.length]) {
        appendFileSync(path, bytes.subarray(from, (from = at)))
        workspace.restart()
        run = await workspace.add(workspace.path('wandb'))
        expect(run.warnings).toEqual([])
      }
      expect([run.state, run.points('loss').length, workspace.logText(run)]).toEqual([
        'succeeded',
        401,
        'a line\nanother\n',
      ])
    },
  )
  await fc.assert(property, { seed: 1, numRuns: 8 })
})

test('damage costs the rest of its block, and is told', async () => {
  const bytes = wandbFile([...rows(0, 999), exit(0)])
  bytes[40_000] ^= 1
  const run = await read(bytes, 'run-abc.wandb')
  const steps = run.points('loss').map(([step]) => step)
  expect([steps[0], steps.at(-1), run.state, run.attempts]).toEqual([0, 999, 'succeeded', 1])
  expect(steps.length).toBeGreaterThan(700)
  expect(run.warnings).toEqual([expect.stringContaining('damaged in 1 place')])
})

test('a newer version is read as far as it goes, with a warning', async () => {
  const bytes = wandbFile(rows(0, 3))
  bytes[6] = 1
  expect(await read(bytes, 'run-abc.wandb')).toMatchObject({
    step: 3,
    warnings: [expect.stringContaining('version 1')],
  })
})

test('a declared step metric places the metrics that fit its pattern', async () => {
  const run = await readRecords(
    metric('train/*', 'train/global_step'),
    [0, 1].map((call) =>
      row(call, { 'train/loss ': 2 - call, 'train/global_step': 50 * (call + 1), other: call }, 1),
    ),
  )
  expect([run.keys, run.points('train/loss'), run.points('other')]).toEqual([
    ['other', 'train/loss'],
    [
      [50, 2],
      [100, 1],
    ],
    [
      [0, 0],
      [1, 1],
    ],
  ])
})

test('a metric that is declared against the epoch lies at the step that training had', async () => {
  const run = await readRecords(
    metric('train/*', 'gs'),
    metric('val/*', 'epoch'),
    [0, 1].flatMap((epoch) => [
      row(2 * epoch, { 'train/loss': 1, gs: 100 * (epoch + 1) }),
      row(2 * epoch + 1, { 'val/loss': 2 - epoch, epoch }),
    ]),
  )
  expect([run.points('val/loss').flat(), run.points('val/loss', 'epoch').flat()]).toEqual([
    [100, 2, 200, 1],
    [0, 2, 1, 1],
  ])
})

test.each(['recall', 'x'])('a curve against a falling %s is no restart', async (axis) => {
  const run = await readRecords(
    metric('precision', axis),
    rows(0, 9),
    [0.9, 0.5, 0.1].map((x, at) => row(10 + at, { [axis]: x, precision: at })),
  )
  expect([run.attempts, run.step, run.points('precision', `series:${axis}`).flat()]).toEqual([
    1,
    9,
    [0.9, 0, 0.5, 1, 0.1, 2],
  ])
})

test('keys that read alike stay apart', async () => {
  const values = { loss: 1, 'loss ': 2, 'a.b': 3, a: { b: 4 } }
  const run = await readRecords(row(0, values, 1), row(1, values, 1))
  expect(Object.fromEntries(run.series.map(({ key, last }) => [key, last]))).toEqual({
    loss: 1,
    'loss (2)': 2,
    'a.b': 3,
    'a.b (2)': 4,
  })
})

test('a flag is a curve, a string is text where it changes, and a list is counted', async () => {
  const run = await readRecords(
    ['warm', 'warm', 'main'].map((phase, at) => row(at, { phase, best: at === 1, sizes: [1] })),
  )
  expect(run.points('best').flat()).toEqual([0, 0, 1, 1, 2, 0])
  expect(run).toMatchObject({
    media: [{ key: 'phase', kind: 'text', count: 2, lastStep: 2 }],
    warnings: [expect.stringContaining('3 items of type list')],
  })
})

test.each(['.wandb', 'output.log'])('the console in its %s loses addresses', async (where) => {
  const workspace = new Workspace()
  const text = 'Logged in as ann@example.org, naïvely\n'
  workspace.write(FILE, wandbFile([...rows(0, 2), output(text)]))
  if (where === 'output.log') workspace.write(join(FILE, '../files/output.log'), text)
  const run = await workspace.add(workspace.path('wandb'))
  expect(workspace.logText(run)).toBe('Logged in as [redacted], naïvely\n')
})

test("a console's stamps of another zone do not lengthen the run", async () => {
  const stamped = range(1, 9).map((step) => `2023-11-15 08:00:0${step} ${printed(step, step)}`)
  const run = await readRecords(row(0, { size: 1 }), row(9, { n: 1 }), output(stamped.join('')))
  expect([run.points('loss').length, run.elapsedSeconds]).toEqual([9, 9])
})

test.each([
  [255, { state: 'cancelled', cause: 'Interrupted with Ctrl-C' }],
  [3, { state: 'failed', exitStatus: 3 }],
])('exit code %i', async (code, expected) => {
  expect(await readRecords(rows(0, 2), exit(code))).toMatchObject(expected)
})

test('a summary that repeats the history gives no results, and what was printed no curves', async () => {
  const run = await readRecords(
    rows(0, 2),
    summary({ loss: 0.5 }, 2),
    summary({ best: { epoch: 2 } }),
    output(printed(100, 109)),
  )
  expect([run.results, run.keys, run.step]).toEqual([{ 'best.epoch': 2 }, ['loss'], 2])
})

test("addresses and keys never reach the catalog's file", async () => {
  const workspace = new Workspace()
  const key = '0123456789abcdef'.repeat(3).slice(0, 40)
  const settings = {
    owner: 'ann@example.org',
    wandb_api_key: key,
    _wandb: { email: 'bo@example.org' },
    lr: 0.1,
  }
  const run = await workspace.add(
    workspace.write('run-a.wandb', wandbFile([config(settings), ...rows(0, 2)])),
  )
  expect(run.settings).toEqual({ owner: '[redacted]', wandb_api_key: '[redacted]', lr: 0.1 })
  workspace.restart()
  expect(readFileSync(workspace.home.catalog, 'latin1')).not.toMatch(
    new RegExp(`example\\.org|${key}`),
  )
})

test('a late name is taken, unless the user has given one', async () => {
  const workspace = new Workspace()
  const withName = (...names) => {
    workspace.write(FILE, wandbFile([...rows(0, 2), ...names.map(named)]))
    return workspace.add(workspace.path('wandb'))
  }
  expect([(await withName()).name, (await withName('late')).name]).toEqual(['abc', 'late'])
  await workspace.ask('runs.label', { changes: [{ run: 'late', name: 'mine' }] })
  expect((await withName('late', 'later')).name).toBe('mine')
})

test('a picture that is gone is told of, and one outside the folder is never read', async () => {
  const workspace = new Workspace()
  const picture = (step, path) => row(step, { sample: { _type: 'image-file', path } }, 1)
  workspace.write('outside.png', png(1))
  workspace.write(join(FILE, '../files/a.png'), png(2))
  workspace.write(
    FILE,
    wandbFile([
      picture(0, 'a.png'),
      picture(1, 'b.png'),
      picture(2, '../../../outside.png'),
      exit(0),
    ]),
  )
  const { id } = await workspace.add(workspace.path('wandb'))
  await workspace.ask('runs.read', { runs: [id] })
  rmSync(workspace.path('wandb'), { recursive: true })
  expect(await workspace.run(id)).toMatchObject({
    media: [{ key: 'sample', count: 1, missing: 1 }],
    warnings: [expect.stringContaining('1 of 2 media')],
  })
})

test.each([
  ['counts alike gives the newest points', (step) => step, 30, 1],
  ['counts otherwise is not mixed in', (step) => step / 10, 20, 10],
])("a launched job's console that %s", async (_how, callOf, count, stride) => {
  const workspace = new Workspace()
  const job = beginJob(workspace, 'job', { open: [FILE] })
  const steps = range(0, 29 * stride, stride)
  workspace.write(
    `work/${FILE}`,
    wandbFile(steps.slice(0, 20).map((step) => row(callOf(step), { loss: lossOf(1)(step) }))),
  )
  const run = await job.end(steps.map((step) => printed(step, step)).join(''))
  expect(run.points('loss').map(([step]) => step)).toEqual(range(0, count - 1))
})
