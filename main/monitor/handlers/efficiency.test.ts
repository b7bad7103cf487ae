import { appendFileSync, cpSync } from 'node:fs'
import { expect, test } from 'vitest'
import { writeRunFolder } from '../../testing/run-folder'
import { range, stepLines, Workspace } from '../../testing/workspace'
import { openExport } from '../export/open-export'

const printing = (text) =>
  range(1, 20)
    .map((step) => `step ${step} | loss 3 | ${text}\n`)
    .join('')

async function study(source, facts = {}) {
  const workspace = new Workspace()
  const path =
    typeof source === 'string'
      ? workspace.write('train.log', source)
      : writeRunFolder(workspace, source)
  const { id } = await workspace.add(path)
  const state = (key, value) => workspace.ask('runs.stateFact', { run: id, key, value })
  for (const [key, value] of Object.entries(facts)) state(key, String(value))
  return {
    ...workspace.ask('runs.efficiency', { run: id }),
    run: await workspace.run(id),
    state,
    workspace,
  }
}

test('a figure names its inputs and their sources, or what it lacks', async () => {
  const log = `Using NVIDIA A100-SXM4-40GB\nn_layer = 12\nn_head = 12\nn_embd = 768\nblock_size = 1024\ndtype = bfloat16\nnumber of parameters: 123.55M\ntokens per iteration will be: 102,400\n${printing('time 755.00ms | mfu 37.14%')}`
  expect((await study(log)).figures.mfu).toMatchObject({ value: null, missing: ['GPUs'] })

  const { figures, run } = await study(log, { gpus: 1 })
  expect(figures.mfu.value).toBeCloseTo(0.3715, 4)
  expect(figures.trainersMfu.value).toBeCloseTo(0.3714, 6)
  expect(figures.mfu.inputs.map(({ source }) => source)).toEqual([
    'tokens per step ÷ step time',
    expect.stringContaining('12 × layers'),
    'stated by you',
    'the dense bf16 peak of the A100-SXM4-40GB; the GPU from the log, the precision from the log (dtype)',
  ])
  expect(run.points('loss', 'tokens').at(-1)).toEqual([2_048_000, 3])
  expect(run.points('loss', 'flops').at(-1)[0]).toBe(figures.flops.value)
})

test.each([
  ['NVIDIA A10', 'bf16', 125e12],
  ['NVIDIA A10G', 'bf16', 70e12],
  ['NVIDIA H100 PCIe', 'fp8', 1513e12],
  ['Tesla T4', '16-mixed', 65e12],
  ['Tesla T4', 'bf16', null],
  ['NVIDIA L40', 'bf16', null],
  ['H100', 'bf16', null],
])('the peak of %s in %s is %s', async (gpu, precision, peak) => {
  const { figures, cautions } = await study(printing('lr 1'), { gpu, precision })
  expect([figures.peakFlops.value, cautions.length]).toEqual([peak, peak ? 0 : 1])
})

test('a rate per GPU is multiplied up, and an impossible MFU is flagged', async () => {
  const facts = { params: '1B', gpus: 8, peak_flops: '100T' }
  const perGpu = await study(printing('tokens_per_second_per_gpu 5000'), facts)
  expect([perGpu.figures.mfu.value, perGpu.cautions]).toEqual([0.3, []])
  expect((await study(printing('tok/s 200000'), facts)).cautions).toEqual([
    expect.stringContaining('150.0% is impossible'),
  ])
})

test.each(['lora_r = 16', 'num_experts = 8'])('6N is withheld for %s', async (setting) => {
  const log = `${setting}\ntotal params: 1B\n${printing('tok/s 10000')}`
  const facts = { gpus: 1, peak_flops: '100T' }
  const { figures, cautions } = await study(log, facts)
  expect([figures.mfu.value, cautions]).toEqual([
    null,
    [expect.stringContaining('6N does not apply')],
  ])
  expect((await study(log, { ...facts, flops_per_token: '4B' })).figures.mfu.value).toBe(0.4)
})

test("a trainer's own count of tokens gives the axis, until the user says otherwise", async () => {
  const log = range(1, 5)
    .map((step) => `step ${step} loss 3 num_tokens ${step * 700}\n`)
    .join('')
  const { run, state } = await study(log)
  expect(run.points('loss', 'tokens').at(-1)).toEqual([3500, 3])
  state('tokens_per_step', '1k')
  expect(run.points('loss', 'tokens').at(-1)).toEqual([5000, 3])
  expect(() => state('params', 'many')).toThrow('must be a positive number')
})

test('wall time is split by what it was spent on', async () => {
  let time = 30
  const lines = []
  const pass = (seconds, text) => lines.push([(time += seconds), text])
  const train = (from, to) => range(from, to).forEach((step) => pass(0.5, `step ${step} loss 3`))
  train(1, 100)
  pass(8, 'step 100 val_loss 3')
  pass(0, 'saving checkpoint to out')
  time += 12
  train(101, 200)
  time += 40
  train(201, 240)
  time += 20
  train(201, 300)
  const { timeSplit, figures } = await study({ lines, seconds: time })
  expect(timeSplit).toEqual({
    startUp: 50,
    training: 150,
    evaluation: 8,
    checkpoints: 12,
    stalls: 40,
    redone: 20,
  })
  expect([figures.goodput.value, figures.stepSeconds.value]).toEqual([150 / 280, 0.5])
})

test('steps whose lines arrive all at once are training too', async () => {
  const arrival = (step) => (step <= 40 ? 40 : step > 60 && step <= 160 ? 60 : step)
  const lines = range(1, 200).map((step) => [arrival(step), `step ${step} loss 3`])
  const { timeSplit } = await study({ lines, seconds: 200 })
  expect(timeSplit).toMatchObject({ training: 200, startUp: 0, stalls: 0 })
})

test("a bar's whole seconds give the step time of a short run", async () => {
  const lines = range(5, 240, 5).flatMap((step) => [
    `${step}/240 [00:0${Math.floor(step / 30)}<00:01, 30.00it/s, loss=${3 / step}]`,
    ...(step % 40 === 0 ? [`step ${step} val_loss 2`] : []),
  ])
  const { figures } = await study(`Training: ${lines.join('\nTraining: ')}\n`)
  expect(figures.stepSeconds.value).toBeCloseTo(1 / 30, 2)
})

test('samples give the ladder, OFU, intensity, energy and cost', async () => {
  const reading = {
    name: 'NVIDIA H100 80GB HBM3',
    busy: 98,
    smActive: 90,
    tensorActive: 40,
    dramActive: 50,
    power: 500,
    clock: 1485,
    maxClock: 1980,
  }
  const lines = range(1, 360).map((step) => [step, `step ${step} | loss 3 | tok/s 90000`])
  const gpus = () => [0, 1].map((id) => ({ id, ...reading }))
  const { figures, loss, run } = await study(
    { lines, seconds: 360, gpus },
    { params: '1B', price_per_gpu_hour: 3 },
  )
  expect(run.facts.gpus).toEqual({ value: 2, source: 'samples' })
  const expected = {
    mfu: (90_000 * 6e9) / (2 * 989e12),
    ofu: 0.3,
    intensity: (0.3 * 989e12) / (0.5 * 3350e9),
    gpuHours: 0.2,
    energy: 0.1,
    cost: 0.6,
  }
  for (const [id, value] of Object.entries(expected))
    expect(figures[id].value, id).toBeCloseTo(value, 6)
  expect(loss).toContain('between SM active (90.0%) and Tensor active (40.0%)')
})

test('a passport is the same for a run that was followed and for its files read again', async () => {
  const passport = ({ monitor }, format) =>
    Buffer.concat([...openExport(monitor.catalog, ['last'], format).pieces]).toString()
  const live = new Workspace()
  const path = live.write('resnet.log', 'title = a|b<i>\nhub_token = swordfish\n')
  const { id } = await live.add(path)
  for (const from of [1, 11, 21]) {
    appendFileSync(path, stepLines(from, from + 9))
    await live.monitor.catchUp(id)
  }
  appendFileSync(path, 'RuntimeError: CUDA out of memory.\n')
  await live.monitor.catchUp(id)
  expect((await live.run(id)).timeIsApproximate).toBe(true)

  const again = new Workspace()
  cpSync(path, again.path('resnet.log'))
  await again.add(again.path('resnet.log'))
  for (const format of ['passport', 'passport-json'])
    expect(passport(live, format)).toBe(passport(again, format))
  const page = passport(live, 'passport')
  expect(page).toContain('Failed · CUDA out of memory · step 30')
  expect(page).toContain(String.raw`From resnet.log: title = a\|b\<i\>;`)
  expect(page).not.toContain('swordfish')
})
