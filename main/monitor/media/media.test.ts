import { rmSync, statSync, utimesSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { exported } from '../../testing/exporting'
import { beginJob, csv, events } from '../../testing/jobs'
import { copyStore, imageEvent, png, textEvent, writeMlflowRun } from '../../testing/stores'
import { range, Workspace } from '../../testing/workspace'

const EVENTS = 'run/events.out.tfevents.1.a.1.0'

async function withMedia(workspace, source) {
  const { id } = await workspace.add(source)
  await workspace.ask('runs.read', { runs: [id] })
  return workspace.run(id)
}

const listOf = (workspace, { id }, key, kind = 'image') =>
  workspace.ask('media.list', { run: id, key, kind })
const stepsOf = (...where) => listOf(...where).map(({ step }) => step)
const contentsOf = (workspace, ...where) =>
  listOf(workspace, ...where).map(({ hash }) =>
    Buffer.from(workspace.ask('media.read', { hashes: [hash] })[0].base64, 'base64'),
  )
const jsonOf = (...where) => JSON.parse(contentsOf(...where)[0])
const brief = ({ media }) => media.map(({ key, kind, count }) => `${key} ${kind} ${count}`)

test("PyTorch's media are read", async () => {
  const workspace = new Workspace()
  const run = await withMedia(workspace, copyStore(workspace, 'tensorboard'))
  expect([brief(run), run.warnings]).toEqual([
    ['beep audio 1', 'pr pr_curve 1', 'report text 3', 'sample image 3', 'weights histogram 3'],
    [],
  ])
  // Of 0, 1, 1, 2, 2, 2, 3 and 4.
  expect(jsonOf(workspace, run, 'weights', 'histogram')).toEqual({
    edges: [0, 1, 2, 3, 4],
    counts: [1, 2, 3, 2],
  })
  // The negatives score 0.1 and 0.6, and the positives 0.4 and 0.9.
  expect(jsonOf(workspace, run, 'pr', 'pr_curve')).toEqual({
    thresholds: [0, 0.25, 0.5, 0.75],
    precision: [0.5, Math.fround(2 / 3), 0.5, 1],
    recall: [1, 1, 0.5, 0.5],
  })
})

test("TensorFlow's tensors are read", async () => {
  const workspace = new Workspace()
  const run = await withMedia(workspace, copyStore(workspace, 'tf2'))
  expect(stepsOf(workspace, run, 'sample')).toEqual([3, 3, 7, 7, 11, 11])
  expect(jsonOf(workspace, run, 'weights', 'histogram')).toEqual({
    edges: [0, 1, 2, 3, 4],
    counts: [1, 2, 3, 2],
  })
  expect(jsonOf(workspace, run, 'grid', 'table').rows).toEqual([
    ['id', 'label'],
    ['1', 'cat'],
  ])
  expect(String(contentsOf(workspace, run, 'report', 'text')[0])).toBe('**step** 3')
  expect(contentsOf(workspace, run, 'beep', 'audio')[0].toString('latin1', 0, 4)).toBe('RIFF')
})

test('media outlast their files, and travel in a bundle', async () => {
  const workspace = new Workspace()
  const run = await withMedia(workspace, copyStore(workspace, 'wandb'))
  rmSync(workspace.path('wandb'), { recursive: true })
  const other = new Workspace()
  const copy = await other.add(other.write('bundle', await exported(workspace, [run], 'bundle')))
  expect(brief(copy)).toEqual([
    'beep audio 1',
    'gallery image 2',
    'page text 1',
    'preds table 1',
    'sample image 3',
    'weights histogram 3',
  ])
  expect(listOf(other, copy, 'gallery')).toMatchObject([
    { step: 11, caption: 'left' },
    { caption: 'right' },
  ])
  expect(contentsOf(other, copy, 'sample')).toEqual(contentsOf(workspace, run, 'sample'))
  expect(jsonOf(other, copy, 'preds', 'table')).toEqual({
    columns: ['id', 'label', 'score'],
    rows: [
      [1, 'cat', 0.5],
      [2, 'dog', 0.25],
    ],
  })
})

test('a logged secret is masked in a bundle, and an SVG is no picture', async () => {
  const workspace = new Workspace()
  const logged = [
    textEvent(1, 'note', `hf_${'a1B2'.repeat(9)}`),
    imageEvent(1, 'drawing', '<svg onload="alert(1)"/>'),
  ]
  const run = await workspace.add(workspace.write(EVENTS, Buffer.concat(logged)))
  const other = new Workspace()
  const copy = await other.add(other.write('bundle', await exported(workspace, [run], 'bundle')))
  expect([brief(copy), String(contentsOf(other, copy, 'note', 'text'))]).toEqual([
    ['drawing image 0', 'note text 1'],
    expect.stringMatching(/\*{30}/),
  ])
})

describe.each([
  [
    'in an event file',
    (workspace) =>
      workspace.write(
        EVENTS,
        Buffer.concat(range(0, 21).map((step) => imageEvent(step, 'sample', png(step)))),
      ),
  ],
  [
    'in files',
    (workspace) => {
      workspace.write('run/metrics.csv', csv(0, 21))
      for (const step of range(0, 21)) workspace.write(`run/samples/sample_${step}.png`, png(step))
    },
  ],
])('pictures %s', (_where, write) => {
  test('are thinned evenly to a budget, and come back with a larger one', async () => {
    const workspace = new Workspace()
    write(workspace)
    const run = await withMedia(workspace, workspace.path('run'))
    const stored = () =>
      workspace.monitor.catalog.database.get('SELECT count(*) AS count FROM media_contents').count
    const stepsWithin = async (count) => {
      await workspace.ask('media.setBudget', { run: run.id, bytes: count * png(0).length })
      await workspace.ask('runs.read', { runs: [run.id] })
      return stepsOf(workspace, run, 'sample')
    }
    expect([await stepsWithin(8), stored()]).toEqual([[0, 4, 8, 12, 16, 20, 21], 7])
    expect((await workspace.run(run.id)).warnings).toEqual([
      expect.stringContaining('15 of 22 media'),
    ])
    expect(await stepsWithin(0)).toEqual([0, 21])
    expect([await stepsWithin(22), stored()]).toEqual([range(0, 21), 22])
    expect(contentsOf(workspace, run, 'sample')).toEqual(range(0, 21).map((step) => png(step)))
  })
})

test('a picture that was left out, and then written over, is not taken for the first', async () => {
  const workspace = new Workspace()
  workspace.write('run/metrics.csv', csv(0, 2))
  const write = (step) => workspace.write(`run/samples/sample_${step}.png`, png(step))
  range(0, 2).forEach(write)
  const { id } = await withMedia(workspace, workspace.path('run'))
  await workspace.ask('media.setBudget', { run: id, bytes: 0 })
  utimesSync(write(1), 2e9, 2e9)
  await workspace.ask('media.setBudget', { run: id, bytes: 1e6 })
  await workspace.ask('runs.read', { runs: [id] })
  expect((await workspace.run(id)).media).toMatchObject([{ count: 2, missing: 1 }])
})

test("MLflow's logged text and tables are media, and its model's files are not", async () => {
  const workspace = new Workspace()
  writeMlflowRun(workspace.path('mlruns/1'), 'abc', {
    'tags/mlflow.loggedArtifacts': '[{"path": "preds.json", "type": "table"}]',
    'artifacts/preds.json': '{"columns": ["id"], "data": [[7]]}',
    'artifacts/story_step_1.txt': 'Once',
    'artifacts/story_step_2.txt': 'Once upon',
    'artifacts/model/requirements.txt': 'torch',
  })
  const run = await withMedia(workspace, workspace.path('mlruns'))
  expect(brief(run)).toEqual(['preds.json table 1', 'story text 2'])
  expect(jsonOf(workspace, run, 'preds.json', 'table').rows).toEqual([[7]])
})

test('removing a run frees the room of its pictures, but for those that another run has too', async () => {
  const workspace = new Workspace()
  const write = (name, last) =>
    workspace.write(
      `${name}/events.out.tfevents.1`,
      Buffer.concat(range(0, last).map((step) => imageEvent(step, 'sample', png(step, 300)))),
    )
  const [large, small] = [
    await workspace.add(write('large', 40)),
    await workspace.add(write('small', 0)),
  ]
  workspace.ask('runs.remove', { run: large.id })
  expect(statSync(workspace.home.catalog).size).toBeLessThan(500_000)
  expect(contentsOf(workspace, small, 'sample')).toEqual([png(0, 300)])
})

test("a resume's picture takes the place of the earlier one, and a split parts them", async () => {
  const workspace = new Workspace()
  const attempt = (from, to, seed) =>
    range(from, to).flatMap((step) => [events(step, step), imageEvent(step, 'sample', png(seed))])
  const run = await workspace.add(
    workspace.write(EVENTS, Buffer.concat([...attempt(1, 4, 1), ...attempt(3, 5, 2)])),
  )
  expect(contentsOf(workspace, run, 'sample')).toEqual([1, 1, 2, 2, 2].map((seed) => png(seed)))
  const [id] = await workspace.ask('runs.split', { run: run.id, attempt: 1 })
  expect([stepsOf(workspace, { id }, 'sample'), stepsOf(workspace, run, 'sample')]).toEqual([
    [1, 2, 3, 4],
    [3, 4, 5],
  ])
})

test.each([
  [['samples/000100.png', 'samples/000200.png'], ['samples 100 200']],
  [['samples/step_100_0.png', 'samples/step_100_1.png'], ['samples 100 100']],
  [
    ['fake_epoch_1.jpg', 'real_epoch_1.jpg'],
    ['fake 1 1', 'real 1 1'],
  ],
  [['val/step_100/0.png', 'val/step_200/0.png', 'val/cat/3.png'], ['val 100 200']],
  [['gen/000100_0.png', 'gen/000200_0.png'], ['gen 100 200']],
  [['samples2/e1_s100_0.png'], ['samples2 100 100']],
  [['plots/images/sample/3.png', 'plots/images/sample/11.png'], ['sample 3 11']],
  [
    [
      'images/000001.jpg',
      'images/000002.jpg',
      'data/cat_1.png',
      'data/cat_2.png',
      'photo_1.png',
      'photo_2.png',
      'plots/loss.png',
    ],
    [],
  ],
])('%j beside a table give %j', async (names, expected) => {
  const workspace = new Workspace()
  workspace.write('run/metrics.csv', csv(0, 3))
  for (const name of names) workspace.write(`run/${name}`, png(1))
  const { media } = await workspace.add(workspace.path('run'))
  expect(media.map(({ key, firstStep, lastStep }) => `${key} ${firstStep} ${lastStep}`)).toEqual(
    expected,
  )
})

test("a launched job finds the pictures in its working folder's samples/", async () => {
  const workspace = new Workspace()
  const job = beginJob(workspace, 'job')
  for (const step of [10, 20]) workspace.write(`work/samples/${step}.png`, png(step))
  expect(brief(await job.end())).toEqual(['samples image 2'])
})
