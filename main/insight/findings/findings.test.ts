import { appendFileSync, readFileSync } from 'node:fs'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { describeMatch } from '@shared/findings'
import { withView } from '../../monitor/runs/stored-run'
import { FAULTS, logOf, seeded, START, STEADY } from '../../testing/loss-curves'
import { range, read, stepLines, Workspace } from '../../testing/workspace'
import { findingsOf } from './findings'

const MINUTE = 60_000
const GIB = 2 ** 30
const MANIFEST = JSON.stringify({
  stepwatch: 1,
  id: 'abcdef0123',
  name: 'train',
  tags: [],
  facts: {},
  command: ['train'],
  cwd: '/',
  hostname: 'box',
  env: {},
  git: null,
  startedAt: START,
})
const kinds = (findings) => findings.map(({ kind }) => kind)
const healthy = (count = 400) => STEADY['language model'](seeded(1), count)

/** The findings of a run as they would be at another time, or in another state. */
const findingsAs = (workspace, run, status, now) =>
  withView(workspace.monitor.catalog, run.id, (view) =>
    findingsOf(view, { ...view.overview(now), ...status }, now),
  )

test.for(Object.keys(FAULTS))('a %s keeps its id as the log grows in pieces', async (kind) => {
  const course = healthy()
  FAULTS[kind](course, 200, seeded(2))
  const log = logOf(course)
  const workspace = new Workspace()
  const path = workspace.write('train.log', '')
  const seen = new Set()
  let run
  for (let from = 0; from < log.length; from += 997) {
    appendFileSync(path, log.slice(from, from + 997))
    run = await workspace.add(path)
    for (const { id } of run.findings) seen.add(id)
  }
  expect(kinds(run.findings)).toEqual([kind])
  expect([...seen]).toEqual([run.findings[0].id])
  expect(run.findings).toEqual((await read(log)).findings)
})

test('a finding has its numbers, and points at its line', async () => {
  const workspace = new Workspace()
  const log = stepLines(1, 100, (step) => (step === 60 ? 9 : 2))
  const [finding] = (await workspace.add(workspace.write('train.log', log))).findings
  expect(finding).toMatchObject({ kind: 'spike', step: 60, key: 'loss' })
  expect(finding.text).toMatch(
    /from about 2(\.00)? to 9(\.00)? at step 60, and was back by step 61/,
  )
  expect(log.slice(finding.place.offset)).toMatch(/^step 60 loss 9\n/)
})

test('a leap that stays up turns from a spike into a divergence, under one id', async () => {
  const loss = (step) => (step < 60 ? 2 : 9)
  const [early] = (await read(stepLines(1, 61, loss))).findings
  const late = (await read(stepLines(1, 400, loss))).findings
  expect(early.kind).toBe('spike')
  expect(late).toMatchObject([{ kind: 'divergence', id: early.id, step: 60 }])
})

test('a half-written number raises nothing', async () => {
  const workspace = new Workspace()
  const log = `${stepLines(1, 50, () => '5.1e-05')}step 51 loss 5.1`
  const run = await workspace.add(workspace.write('train.log', log))
  expect(findingsAs(workspace, run, { state: 'running' }, run.updatedAt)).toEqual([])
})

test('NaN in several series is one finding, which outlives the resume that replaced it', async () => {
  const line = (step, value) => `step ${step} loss ${value} grad_norm ${value} val_loss ${value}\n`
  const failed = range(1, 80).map((step) => line(step, step < 50 ? 2 : 'nan'))
  const resumed = range(41, 120).map((step) => line(step, 2))
  const { findings } = await read([...failed, ...resumed].join(''))
  expect(findings).toMatchObject([{ kind: 'nan', step: 50, key: 'loss' }])
})

test('a divergence that was rolled back is told as over', async () => {
  const diverged = stepLines(1, 400, (step) => (step < 300 ? 2 : 9))
  const [before] = (await read(diverged)).findings
  expect(before.text).toContain('has not come back')
  const { findings } = await read(diverged + stepLines(201, 500, () => 2))
  expect(findings).toMatchObject([{ id: before.id, kind: 'divergence', isReplaced: true }])
  expect(findings[0].text).toMatch(
    /stayed up until its attempt ended at step 400\. The run was rolled back, and redone from step 201\.$/,
  )
})

test('overfitting quotes logged values, and is withdrawn by a later best', async () => {
  const log = readFileSync(
    new URL('../../testing/fixtures/overfit-outlived.log', import.meta.url),
    'utf8',
  )
  const { findings } = await read(log.slice(0, log.indexOf('epoch 12/25')))
  expect(findings.map(({ text }) => text)).toEqual([
    'val_loss rose from 0.2638 at epoch 5 to 0.3807 at epoch 11, while train_loss fell from 0.0555 to 0.0183.',
  ])
  expect((await read(log)).findings).toEqual([])
})

test('faults far into a long run are found from a few of its chunks', async () => {
  const random = seeded(3)
  const fault = (step) => (step === 30_000 ? 3 : 1 + Math.max(0, step - 50_000) / 3000)
  const loss = (step) => ((2 + 0.05 * random.normal()) * fault(step)).toFixed(3)
  const workspace = new Workspace()
  const run = await workspace.add(workspace.write('train.log', stepLines(1, 55_000, loss)))
  expect(kinds(run.findings)).toEqual(['spike', 'divergence'])
  expect(run.findings[0].step).toBe(30_000)

  let opened = 0
  withView(workspace.monitor.catalog, run.id, (view) => {
    const { chunksOf } = view.stored
    const counting = (chunk) => ({ ...chunk, points: () => (opened++, chunk.points()) })
    view.stored.chunksOf = (id) => chunksOf(id).map(counting)
    findingsOf(view, run, Date.now())
  })
  expect(opened).toBeLessThan(55_000 / 512 / 4)
})

describe('a run that is silent now', () => {
  async function silent(minutes, status = {}, lastWords = '') {
    const workspace = new Workspace()
    const run = await workspace.add(workspace.write('train.log', logOf(healthy()) + lastWords))
    const now = run.updatedAt + minutes * MINUTE
    return findingsAs(workspace, run, { state: 'running', progress: 0.5, ...status }, now)
  }

  test('stalls once the silence is far beyond its rhythm', async () => {
    expect(await silent(4)).toEqual([])
    expect(await silent(6)).toMatchObject([{ kind: 'stall', step: 400 }])
  })

  test('has the same finding when it goes on', async () => {
    const course = [...healthy(), { step: 401, ms: 20 * MINUTE, values: { loss: 3 } }]
    const [{ id }] = await silent(15)
    expect((await read(logOf(course))).findings).toMatchObject([{ kind: 'stall', id }])
  })

  test('is given an hour to save', async () => {
    expect(await silent(30, {}, 'Saving the model\n')).toEqual([])
    expect(kinds(await silent(70, {}, 'Saving the model\n'))).toEqual(['stall'])
  })

  test('is judged, if it is a job, only up to when its scheduler last saw it running', async () => {
    const workspace = new Workspace()
    const run = await workspace.add(workspace.write('train.log', logOf(healthy())))
    const { jobs, runs } = workspace.monitor.catalog
    const { locator } = runs.get(run.id)
    onTestFinished(() => vi.useRealTimers())
    const ask = (minutes) => {
      vi.setSystemTime(run.updatedAt + minutes * MINUTE)
      jobs.claimQuestion(locator.host, 0)
    }
    const answer = (runState) => jobs.saveAnswer(locator.host, [{ id: '7', locator, runState }])
    const status = { state: 'running', progress: 0.5, job: { id: '7' } }
    const found = () => kinds(findingsAs(workspace, run, status, run.updatedAt + 600 * MINUTE))

    ask(1)
    answer('running')
    expect(found()).toEqual([])
    ask(599)
    expect(found()).toEqual([])
    answer('succeeded')
    expect(found()).toEqual([])
    answer('running')
    expect(found()).toEqual(['stall'])
  })

  test.for([{ state: 'queued' }, { state: 'unknown' }, { state: 'succeeded' }, { offline: true }])(
    'has not stalled if it is %o',
    async (status) => expect(await silent(600, status)).toEqual([]),
  )
})

test("a launched run's gap shows in its wrapper's marks, though its lines have no times", async () => {
  const workspace = new Workspace()
  let offset = 0
  const marks = range(1, 100).map((step) => {
    const mark = `${offset} ${START + step * 2000 + (step > 60 ? 30 * MINUTE : 0)}\n`
    offset += stepLines(step, step).length
    return mark
  })
  workspace.write('run/run.json', MANIFEST)
  workspace.write('run/output.log', stepLines(1, 100))
  workspace.write('run/marks', marks.join(''))
  const { findings } = await workspace.add(workspace.path('run'))
  expect(findings).toMatchObject([{ kind: 'stall', step: 60 }])
})

describe('samples', () => {
  /** An hour of training on two GPUs, sampled every five seconds. */
  async function sampled(change) {
    const workspace = new Workspace()
    const course = healthy(900)
    const samples = range(0, 720).map((index) => {
      const { diskFree = 500 * GIB, ...gpu } = change(index / 12)
      const usual = { busy: 98, memory: 40 * GIB, memoryTotal: 80 * GIB, throttle: 4, clock: 1400 }
      const gpus = [0, 1].map((id) => ({ id, ...usual, ...gpu }))
      return JSON.stringify({ t: START + index * 5000, diskFree, diskTotal: 1000 * GIB, gpus })
    })
    workspace.write('run/run.json', MANIFEST)
    workspace.write('run/output.log', logOf(course))
    workspace.write('run/samples.jsonl', `${samples.join('\n')}\n`)
    const run = await workspace.add(workspace.path('run'))
    expect(run.system.map(({ key }) => key)).toContain('gpu/1/busy')
    return run.findings
  }

  test('a power cap, a slow start, short pauses and an allocator that leaps are normal', async () => {
    const findings = await sampled((minute) => ({
      busy: minute < 15 || minute % 10 < 2 ? 0 : 97,
      memory: (20 + 10 * (minute > 15) + 15 * (minute > 25)) * GIB,
      throttle: minute === 30 ? 0x24 : 4,
    }))
    expect(findings).toEqual([])
  })

  test.for([
    ['gpu_idle', (minute) => ({ busy: minute > 20 && minute < 35 ? 0 : 97 }), /GPU 0 \(and 1 more/],
    ['gpu_throttled', (minute) => ({ throttle: minute > 20 ? 0x44 : 4 }), /thermal.*1400 MHz/],
    [
      'gpu_memory',
      (minute) => ({ memory: (30 + minute / 2) * GIB }),
      /grew steadily from .* of 8\d/,
    ],
    ['disk', (minute) => ({ diskFree: (minute > 20 ? 8 : 400) * GIB }), /down to 8.* free/],
  ])('%s is one finding for all GPUs, at the step of the time', async ([kind, change, words]) => {
    const findings = await sampled(change)
    expect(findings).toMatchObject([{ kind, text: expect.stringMatching(words) }])
    expect(findings[0].step).toBeGreaterThan(0)
    expect(findings[0].place).not.toBeNull()
  })
})

describe('threshold rules', () => {
  const norm = (step) => (step === 20 || (step >= 100 && step < 130 && step !== 110) ? 12 : 1)
  const log = range(1, 200)
    .map((step) => `step ${step} loss 2 gnorm ${norm(step)}\n`)
    .join('')

  const layered = range(1, 60)
    .map((step) => {
      const norms = { embed: step === 20 ? 50 : 1, head: step === 20 || step === 55 ? 50 : 2 }
      const row = { step, loss: 2, 'grad_norm/embed': norms.embed, 'grad_norm/head': norms.head }
      return `${JSON.stringify(row)}\n`
    })
    .join('')

  test('take wildcards, whose series make one finding at one step', async () => {
    const workspace = new Workspace()
    const { id } = await workspace.add(workspace.write('metrics.jsonl', layered))
    await workspace.ask('rules.add', { metric: 'grad_norm/*', side: 'above', value: 10 })
    expect((await workspace.run(id)).findings).toMatchObject([
      { step: 20, text: expect.stringContaining('1 more series') },
      { step: 55, key: 'grad_norm/head' },
    ])
  })

  test.for([
    ['Loss', 'Matches loss, in 2 of the 2 runs.'],
    ['GNorm', 'Matches gnorm, in 1 of the 2 runs.'],
    ['grad_norm/*', 'Matches grad_norm/embed, grad_norm/head, in 1 of the 2 runs.'],
    ['gradnorm', 'Matches gnorm, grad_norm/embed, grad_norm/head, in 2 of the 2 runs.'],
    ['*/h*d', 'Matches grad_norm/head, in 1 of the 2 runs.'],
    ['lo*oss', 'Matches no series in the 2 runs.'],
    ['head', 'Matches no series in the 2 runs. Similar: grad_norm/head.'],
  ])('say what %s matches', async ([metric, words]) => {
    const workspace = new Workspace()
    await workspace.add(workspace.write('a/metrics.jsonl', layered))
    await workspace.add(workspace.write('b/train.log', log))
    const { match } = await workspace.ask('rules.add', { metric, side: 'above', value: 10 })
    expect(describeMatch(match)).toBe(words)
  })

  test('raise one finding for each episode, by key or role, in one run or all', async () => {
    const workspace = new Workspace()
    const [one, other] = [
      await workspace.add(workspace.write('one.log', log)),
      await workspace.add(workspace.write('other.log', log)),
    ]
    const steps = async (run) => (await workspace.run(run.id)).findings.map(({ step }) => step)
    const rule = { metric: 'grad_norm', side: 'above', value: 10 }
    const { id } = await workspace.ask('rules.add', { ...rule, run: one.id })
    expect([await steps(one), await steps(other)]).toEqual([[20, 100], []])

    await workspace.ask('rules.remove', { rule: id })
    const later = await workspace.ask('rules.add', { ...rule, metric: 'gnorm', points: 3 })
    await workspace.ask('rules.add', { metric: 'absent', side: 'below', value: 1 })
    workspace.restart()
    expect(later.id).not.toBe(id)
    expect([await steps(one), await steps(other)]).toEqual([[100], [100]])
  })
})
