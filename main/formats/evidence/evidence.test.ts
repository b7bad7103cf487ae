import { appendFileSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { range, read, stepLines, Workspace } from '../../testing/workspace'
import { MAX_KINDS } from '../limits'
import { Evidence } from './evidence'
import { idOf } from './template'

const lines = (numbers, line) => numbers.map((number) => `${line(number)}\n`).join('')
const falling = (step) => (1 / step).toFixed(4)
const shown = (run) => run.series.filter(({ hidden }) => !hidden).map(({ key }) => key)
const hiddenAs = (run) =>
  Object.fromEntries(
    run.series.filter(({ hidden }) => hidden).map((one) => [one.key, one.hiddenAs]),
  )

describe('a live log', () => {
  test('shows a familiar line at once', async () => {
    expect((await read('step 1 loss 2.5\n')).points('loss')).toEqual([[1, 2.5]])
  })

  test('gets the earlier points of a kind of line once it has proved itself', async () => {
    const workspace = new Workspace()
    const line = (step) => `Runde ${step}: Energie ${falling(step)}`
    const path = workspace.write('a.log', lines([1], line))
    expect((await workspace.add(path)).keys).toEqual([])
    workspace.restart()
    appendFileSync(path, lines([2, 3, 4], line))
    expect((await workspace.add(path)).points('Energie')).toEqual([
      [1, 1],
      [2, 0.5],
      [3, 0.3333],
      [4, 0.25],
    ])
  })

  test('loses a curve that turns out to have been the set-up', async () => {
    const workspace = new Workspace()
    const setUp = lines(range(1, 8), (part) => `part ${part} scale ${falling(part + 1)}`)
    const path = workspace.write('a.log', setUp)
    expect((await workspace.add(path)).keys).toEqual(['scale'])
    appendFileSync(path, stepLines(1, 20))
    expect(await workspace.add(path)).toMatchObject({ keys: ['loss'], attempts: 1 })
  })
})

test('a kind of line that first comes deep in a long log is read from its first line', async () => {
  const padding = `${'waiting for the data loader '.repeat(400)}\n`
  const late = (step) => (step > 900 && step % 10 === 0 ? `overlap: ${falling(step - 900)}\n` : '')
  const run = await read(
    lines(range(1, 1000), (step) => `${padding}step ${step} loss 1\n${late(step)}`),
  )
  expect(run.points('overlap').map(([step]) => step)).toEqual(range(910, 1000, 10))
  expect(run.points('loss')).toHaveLength(1000)
})

test('an unknown epoch and an unknown step within it add up', async () => {
  const line = (at) =>
    `Époque ${Math.ceil(at / 30)}, lot ${((at - 1) % 30) + 1}: coût ${falling(at)}`
  const run = await read(lines(range(1, 90), line))
  expect(run.attempts).toBe(1)
  expect(run.points('coût').map(([step]) => step)).toEqual(range(1, 90))
})

test('an unknown heading counts the lines under it', async () => {
  const run = await read(
    lines(range(1, 8), (at) => `=== Ronda ${at * 5} ===\nenergía: ${falling(at)}`),
  )
  expect(run.points('energía').map(([step]) => step)).toEqual(range(5, 40, 5))
})

test('a table with unknown names is counted by its rising column', async () => {
  const run = await read(
    `Zyklus  Energie  Kraft\n${lines(range(1, 8), (at) => `${at}  ${falling(at)}  ${falling(at + 2)}`)}`,
  )
  expect(run.points('Kraft').at(-1)).toEqual([8, 0.1])
})

test('JSON lines are counted by an unknown field', async () => {
  const run = await read(
    lines(range(1, 8), (at) => `{"loss": ${falling(at)}, "n": ${at * 50}}`),
    'a.jsonl',
  )
  expect(run.points('loss').at(-1)).toEqual([400, 0.125])
})

test('values without any counter are drawn against their own order', async () => {
  const run = await read(lines(range(1, 8), (at) => `energy: ${falling(at)}`))
  expect(run.axes).toEqual(['point'])
  expect(run.points('energy').at(-1)).toEqual([8, 0.125])
})

describe('lines that differ in a label are separate series', () => {
  test.each([
    ['a word', (at, name) => `step ${at} [${name}] loss ${falling(at + name.length)}`],
    [
      'a field',
      (at, name) => `{"step": ${at}, "data": "${name}", "loss": ${falling(at + name.length)}}`,
    ],
  ])('%s', async (_, line) => {
    const run = await read(lines(range(1, 5), (at) => `${line(at, 'web')}\n${line(at, 'books')}`))
    expect(run.keys).toEqual(['loss (books)', 'loss (web)'])
    expect(run.points('loss (books)').at(-1)).toEqual([5, 0.1])
  })

  test('a number', async () => {
    const line = (at) =>
      [0, 1].map((client) => `round ${at} client ${client} loss ${falling(at + 5 * client)}`)
    const run = await read(lines(range(1, 5), (at) => line(at).join('\n')))
    expect(run.keys).toEqual(['loss (client 0)', 'loss (client 1)'])
    expect(run.points('loss (client 1)').at(-1)).toEqual([5, 0.1])
  })

  test('but not lines that take turns', async () => {
    const run = await read(
      lines(range(1, 10), (at) => `step ${at} loss ${falling(at)} ${at % 2 ? 'up' : 'down'}`),
    )
    expect(run.keys).toEqual(['loss'])
  })
})

test("an evaluation's own count does not move the step", async () => {
  const evaluation = 'working on iteration: 0\nworking on iteration: 5\nval loss 0.5'
  const run = await read(
    lines(range(1, 4), (at) => `iteration ${at * 100} loss 1\n${evaluation}${at}`),
  )
  expect(run.points('val loss').map(([step]) => step)).toEqual([100, 200, 300, 400])
})

test('a rounded step follows the spacing that the settings state', async () => {
  const printed = (step) => `step:${Math.round(step / 1000)}K loss:${falling(step)}`
  const run = await read(`log_freq: 200\n${lines(range(20_600, 23_000, 200), printed)}`)
  expect(run.points('loss').map(([step]) => step)).toEqual(range(20_600, 23_000, 200))
})

test('what is no metric is kept, and hidden until the user asks', async () => {
  const workspace = new Workspace()
  const line = (step) =>
    `step ${step} loss ${falling(step)} ce ${falling(step)} wd 0.1 lr 0.01 seen ${step * 64} best_loss ${falling(step + 1)} gate ${(step * 7) % 5}`
  const run = await workspace.add(workspace.write('a.log', lines(range(1, 12), line)))
  expect(shown(run)).toEqual(['loss', 'lr', 'gate'])
  expect(hiddenAs(run)).toEqual({
    ce: 'duplicate',
    wd: 'constant',
    seen: 'counter',
    best_loss: 'record',
  })

  await workspace.ask('series.adjust', { run: run.id, key: 'seen', hidden: false })
  expect(shown(await workspace.run(run.id))).toContain('seen')
})

test('a run that starts over with shorter epochs leaves the first its own steps', async () => {
  const training = (length) =>
    lines(
      [1, 2],
      (epoch) =>
        `Epoch ${epoch}/2\n${length}/${length} [====] - 1s 2ms/step - loss: ${length / epoch}`,
    )
  expect((await read(training(100) + training(80))).points('loss')).toEqual([
    [100, 100],
    [200, 50],
    [80, 80],
    [160, 40],
  ])
})

test('a resumed Lightning log that was redirected reaches its last step', async () => {
  const log = readFileSync(join(__dirname, '../../testing/fixtures/lightning-rich-resume.log'))
  expect(await read(log)).toMatchObject({ step: 200, totalSteps: 200, ending: 'completed' })
})

test('a flood of kinds of line is bounded, and does not push out those that repeat', async () => {
  const workspace = new Workspace()
  const word = (number) => number.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit])
  const noise = (step) => lines(range(1, 200), (at) => `said ${word(step * 1000 + at)} 5`)
  const log = lines(range(1, 20), (step) => `${noise(step)}cycle ${step} energy ${falling(step)}`)
  const run = await workspace.add(workspace.write('a.log', log))
  const { streams } = workspace.monitor.catalog
  const { readerVersion } = streams.get(run.logs[0].id)
  const { kinds } = new Evidence(readerVersion, streams.savedReader(run.logs[0].id).evidence)
  expect(kinds.size).toBeGreaterThan(MAX_KINDS / 2)
  expect(kinds.size).toBeLessThanOrEqual(MAX_KINDS)
  expect(run.points('energy')).toHaveLength(20)
})

test('the id of a kind of line stays as it was released, since corrections are stored under it', async () => {
  const workspace = new Workspace()
  const run = await workspace.add(
    workspace.write('a.log', 'step 1 | loss 2\n{"step": 2, "loss": 1}\n'),
  )
  const { kinds } = await workspace.ask('logs.explain', { run: run.id, log: run.logs[0].id })
  expect(kinds.map(({ id }) => id)).toEqual([
    idOf('step\0loss\0'),
    idOf('fields null \0step\0loss'),
  ])
  expect(idOf('step\0loss\0')).toBe('yehmie16eodsm')
})
