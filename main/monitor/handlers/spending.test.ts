import { appendFileSync, readFileSync, utimesSync } from 'node:fs'
import { expect, onTestFinished, test, vi } from 'vitest'
import { writeRunFolder } from '../../testing/run-folder'
import { HOUR, stampedSteps, stampOf } from '../../testing/stamped'
import { range, read, stepLines, Workspace } from '../../testing/workspace'

const START = Date.UTC(2025, 5, 2, 10)
const RESUME = START + 48.5 * HOUR
const FIRST_HALF_HOUR = stampedSteps(1, 181, START)
const said = (time, text) => `${stampOf(time, 0)} INFO ${text}\n`

function spent(workspace, run, facts: object = { gpus: 8, price_per_gpu_hour: 2.5 }) {
  for (const [key, value] of Object.entries(facts))
    workspace.ask('runs.stateFact', { run, key, value: String(value) })
  const efficiency = workspace.ask('runs.efficiency', { run })
  return { ...efficiency, cost: efficiency.figures.cost.value }
}

async function spentBy(log) {
  const workspace = new Workspace()
  return spent(workspace, (await workspace.add(workspace.write('train.log', log))).id)
}

const PREEMPTED = 'slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 10:30 DUE TO PREEMPTION ***\n'
const STRAIGHT_ON = stampedSteps(182, 362, RESUME)

test.each([
  ['follows a preemption', PREEMPTED + STRAIGHT_ON, 0],
  ['follows a crash', `RuntimeError: boom\n${STRAIGHT_ON}`, 0],
  ['loads a checkpoint', said(RESUME, 'Loading checkpoint ckpt/step_181.pt') + STRAIGHT_ON, 0],
  ['has loaded one, in a line without a stamp', `=> loaded checkpoint 'a.pt'\n${STRAIGHT_ON}`, 0],
  ['goes back to its checkpoint', stampedSteps(151, 331, RESUME), 0],
  ['starts over', stampedSteps(1, 181, RESUME), 0],
  [
    'says so, and takes five minutes to start',
    said(RESUME, 'Resuming from checkpoint-181') + stampedSteps(182, 332, RESUME + 300_000),
    290,
  ],
  [
    'first tried in vain',
    said(START + 24 * HOUR, 'Loading the model') + stampedSteps(151, 331, RESUME),
    0,
  ],
])('two half hours of 8 GPUs at 2.50 cost 20, if the second %s', async (_, second, startUp) => {
  const { cost, waitedSeconds, timeSplit } = await spentBy(FIRST_HALF_HOUR + second)
  expect([cost, waitedSeconds]).toEqual([20, 48 * 3600])
  expect(timeSplit).toMatchObject({ startUp, stalls: 0 })
  expect(timeSplit.training + timeSplit.redone + startUp).toBe(3600)
})

test('the wait is not billed while the resume starts up, nor by stamps without a year', async () => {
  const startingUp = FIRST_HALF_HOUR + said(RESUME, 'Resuming from checkpoint-181')
  expect((await spentBy(startingUp)).cost).toBe(10)
  const yearless = (FIRST_HALF_HOUR + stampedSteps(151, 331, RESUME)).replaceAll('2025-', '')
  expect((await spentBy(yearless)).cost).toBe(20)
})

test('a rollback and a stall are billed', async () => {
  const rolledBack = FIRST_HALF_HOUR + stampedSteps(151, 330, START + 1_810_000)
  expect((await spentBy(rolledBack)).cost).toBe(20)
  const stalled = FIRST_HALF_HOUR + stampedSteps(182, 362, START + 1.5 * HOUR)
  expect((await spentBy(stalled)).cost).toBe(40)
})

test('the wait is not billed after a notice that left some steps, or a start that failed', async () => {
  const warned = stampedSteps(1, 170, START) + PREEMPTED + stampedSteps(171, 181, START + 1_700_000)
  expect(await spentBy(warned + STRAIGHT_ON)).toMatchObject({ cost: 20, cautions: [] })
  const failed = (time) => `${said(time, 'Loading dataset')}RuntimeError: boom\n`
  const log = failed(START - 24 * HOUR) + failed(START - HOUR / 4) + FIRST_HALF_HOUR
  expect(await spentBy(log)).toMatchObject({ cost: 10, cautions: [] })
})

test.each([
  ['a caught error', 'RuntimeError: CUDA out of memory\n'],
  ['an evaluation that loads a checkpoint', 'Loading the best checkpoint\n'],
])('a pause after %s is billed', async (_, line) => {
  const log = FIRST_HALF_HOUR + line + stampedSteps(182, 362, START + HOUR)
  expect((await spentBy(log)).cost).toBe(30)
})

test('a hang that ends in an error is billed', async () => {
  const log = FIRST_HALF_HOUR + said(START + 3 * HOUR, 'RuntimeError: timed out')
  expect((await spentBy(log)).cost).toBe(60)
})

test.each([
  ['between two steps', FIRST_HALF_HOUR + stampedSteps(182, 362, START + 1.5 * HOUR + 10_000)],
  ['before the first', said(START - HOUR - 10_000, 'Loading dataset') + FIRST_HALF_HOUR],
])('an hour of silence %s that nothing explains has a caution', async (_, log) => {
  expect((await spentBy(log)).cautions).toEqual([expect.stringContaining('1h 00m without a line')])
})

test.each([-3, -8, -9.5])(
  'a resume at %d h from the first zone is billed in full',
  async (zone) => {
    const log = FIRST_HALF_HOUR + stampedSteps(151, 331, START + 1.7 * HOUR, { zone })
    expect(await spentBy(log)).toMatchObject({
      cost: 20,
      cautions: [expect.stringContaining('another time zone')],
    })
  },
)

test('times that go back and cannot be put in order have a caution', async () => {
  const log = FIRST_HALF_HOUR + stampedSteps(151, 331, START - 2 * HOUR)
  expect((await spentBy(log.replaceAll(' INFO', 'Z INFO'))).cautions).toEqual([
    expect.stringContaining('too low'),
  ])
})

async function joined(...logs) {
  const workspace = new Workspace()
  const runs = []
  for (const [at, log] of logs.entries())
    runs.push((await workspace.add(workspace.write(`${at}/train.log`, log))).id)
  return { workspace, ...(await workspace.ask('runs.join', { runs, into: runs.at(-1) })) }
}

test('joined runs are billed each for its own time and GPUs', async () => {
  const { workspace, run } = await joined(
    `world_size = 8\n${FIRST_HALF_HOUR}`,
    `world_size = 4\n${stampedSteps(182, 362, RESUME)}`,
  )
  expect(spent(workspace, run, { price_per_gpu_hour: 2.5 })).toMatchObject({
    cost: 10 + 5,
    waitedSeconds: 48 * 3600,
    timeSplit: { training: 3600, startUp: 0, stalls: 0 },
  })
  expect(spent(workspace, run).cost).toBe(20)
})

test('a joined run without times is said to be left out', async () => {
  const { workspace, run } = await joined(stepLines(1, 181), stampedSteps(182, 362, RESUME))
  expect(spent(workspace, run)).toMatchObject({
    cost: 10,
    cautions: [expect.stringContaining('leave out an attempt')],
  })
})

test.each([
  [99, [expect.stringMatching(/only from when it was added.*100 steps before took about 3m 20s/)]],
  [0, []],
])(
  'a log without times that is added after %d steps is billed from then',
  async (backlog, cautions) => {
    vi.useFakeTimers({ toFake: ['Date'] })
    onTestFinished(() => void vi.useRealTimers())
    const workspace = new Workspace()
    const path = workspace.write('train.log', stepLines(1, backlog))
    const { id } = await workspace.add(path)
    for (const step of range(backlog + 1, 110)) {
      vi.setSystemTime(Date.now() + 2000)
      appendFileSync(path, stepLines(step, step))
      utimesSync(path, new Date(), new Date())
      await workspace.monitor.catchUp(id)
    }
    const efficiency = spent(workspace, id)
    expect(efficiency.cost).toBeCloseTo((2 * (backlog > 0 ? 9 : 109) * 20) / 3600, 6)
    expect(efficiency.cautions).toEqual(cautions)
  },
)

test.each([
  ['world_size = 2', 2],
  ['world_size = 2\ndevice = cuda:0\nbackend = gloo', 2],
  ['world_size = 2\ndevice = cpu', undefined],
  ['Namespace(world_size=2, dist_backend=gloo)', undefined],
  ['num_processes = 2\nuse_cpu = True', undefined],
  ['GPU available: False, used: False\nworld_size = 2', undefined],
  ['[Gloo] Rank 0 is connected to 1 peer ranks.\nworld_size = 2', undefined],
])('a log that says %j has %s GPUs', async (preamble, gpus) => {
  expect((await read(`${preamble}\n${stepLines(1, 5)}`)).facts.gpus?.value).toBe(gpus)
})

const TRAINING = range(1, 100).map((step) => [step, `step ${step} loss 3`])

test.each([
  [[], undefined],
  [[{ id: 0, busy: 90 }], 2],
])('torchrun with two processes and the samples %j has %s GPUs', async (sampled, gpus) => {
  const workspace = new Workspace()
  const folder = writeRunFolder(workspace, { lines: TRAINING, seconds: 100, gpus: () => sampled })
  const manifest = JSON.parse(readFileSync(`${folder}/run.json`, 'utf8'))
  const command = ['torchrun', '--nproc_per_node=2', 'train.py']
  workspace.write('made/run.json', JSON.stringify({ ...manifest, command }))
  expect((await workspace.add(folder)).facts.gpus?.value).toBe(gpus)
})

test.each([
  [{ 100: 'Saving checkpoint to out', 104: 'Done' }, 'checkpoints', 4],
  [{ 103: 'Checkpoint saved to out', 125: 'Goodbye' }, 'checkpoints', 3],
  [{ 100: 'Saving checkpoint to out' }, 'checkpoints', 0],
  [{ 100: 'Running evaluation', 106: 'Goodbye' }, 'evaluation', 6],
])(
  'of 30 s that end a run with %j, %s take %d, and its exit the rest',
  async (end, use, seconds) => {
    const workspace = new Workspace()
    const lines = [...TRAINING, ...Object.entries(end)]
    const { id } = await workspace.add(writeRunFolder(workspace, { lines, seconds: 130 }))
    expect(spent(workspace, id).timeSplit).toMatchObject({ [use]: seconds, startUp: 30 - seconds })
  },
)

test('a last save whose end no line shows takes as long as the others', async () => {
  const workspace = new Workspace()
  const lines = TRAINING.flatMap(([step, text]: [number, string]) => {
    const time = step > 50 ? step + 5 : step
    return [[time, text], ...(step % 50 === 0 ? [[time, 'saving checkpoint']] : [])]
  })
  const { id } = await workspace.add(writeRunFolder(workspace, { lines, seconds: 135 }))
  expect(spent(workspace, id).timeSplit).toMatchObject({ checkpoints: 10, startUp: 25 })
})
