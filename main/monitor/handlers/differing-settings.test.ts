import { expect, test } from 'vitest'
import { range, stepLines, Workspace } from '../../testing/workspace'

/** Compares runs that each hold one file with these contents, beside a log. */
async function compare(file, ...contents) {
  const workspace = new Workspace()
  const runs = []
  for (const [index, text] of contents.entries()) {
    const isLog = file === 'train.log'
    workspace.write(`run${index}/train.log`, (isLog ? `${text}\n` : '') + stepLines(1, 5))
    if (!isLog) workspace.write(`run${index}/${file}`, text)
    runs.push((await workspace.add(workspace.path(`run${index}`))).id)
  }
  const { verdict, settings } = await workspace.ask('runs.compare', { runs, groupsSeeds: false })
  const differing = Object.fromEntries(settings.differing.map(({ name, values }) => [name, values]))
  return { verdict, differing }
}

test.each([
  ['config.yaml', 'aug:\n- name: rand\n  size: <>', 'aug.0.size', [3, 30]],
  ['config.json', '{"T": <>, "t": 5}', 'T', [1000, 200]],
  ['config.json', '{"LR": <>, "lr": 5}', 'LR', [1, 2]],
  ['config.json', '{"learning_rate": <>, "lr": 5}', 'learning_rate', [1, 2]],
  ['config.json', '{"depths": <>}', 'depths', ['[2,2,18,2]', '[2,21,8,2]']],
  ['config.json', '{"sizes": <>}', 'sizes', ['[[1,2],[3]]', '[[1],[2,3]]']],
  ['config.json', '{"gpus": "<>"}', 'gpus', ['1,23', '12,3']],
  ['config.json', '{"seed": <>}', 'seed', ['9007199254740993001', '9007199254740993002']],
  ['config.yaml', 'seed: <>', 'seed', ['9007199254740993001', '9007199254740993002']],
  ['config.json', '{"decay": <>}', 'decay', ['0.99999991', '0.99999992']],
  ['config.yaml', 'task: {desc: <>, size: 1}', 'task.desc', ['walk', 'run']],
  ['config.yaml', 'base: &b {lr: <>}\nown: {<<: *b}', 'own.lr', [1, 2]],
  ['config.yaml', 'act: <>', 'act', ['!!python/name:nn.ReLU', '!!python/name:nn.GELU']],
  ['config.yaml', 'opt: <>\n  eps: 1', 'opt._tag_', ['!new:optim.Adam', '!new:optim.SGD']],
  ['config.yaml', 'rate: <>', 'rate', ['!ref <lr>', '!copy <lr>']],
  ['train.log', 'Namespace(lr=1, clip=<>)', 'clip', ['None', 1]],
  ['train.log', 'Namespace(width=<>)', 'width', [64, 128]],
  ['train.log', 'Namespace(lr=1, debug=<>)', 'debug', [true, false]],
  ['train.log', 'Namespace(lr=1, betas=<>)', 'betas', ['(0.9, 0.99)', '(0.9, 0.95)']],
  ['train.log', 'Namespace(lr=1, data=<>)', 'data', ["PosixPath('a')", "PosixPath('b')"]],
  ['train.log', 'Namespace(lr=1, mode=<>)', 'mode', ["<Mode.A: 'a'>", "<Mode.B: 'b'>"]],
  ['train.log', "Namespace(kw={'a': 'x'}, width=<>)", 'width', [64, 128]],
  ['train.log', "config: {'model': 'vit', 'depths': <>}", 'depths', ['[2, 6]', '[2, 18]']],
  ['train.log', "config: {'weights': {0: 1.5}, 'model': '<>'}", 'model', ['vit', 'cnn']],
  ['train.log', 'lr: 1\nmilestones: <>', 'milestones', ['[30, 60]', '[30, 90]']],
])('%s with %j differs in %s', async (file, template, name, values) => {
  const texts = values.map((value) => template.replace('<>', String(value)))
  const { verdict, differing } = await compare(file, ...texts)
  expect(differing[name]).toEqual(values)
  expect(verdict).toMatch(/\d of \d settings differ/)
})

test.each([
  ['null and a value', '{"clip": null}', '{"clip": 1}'],
  ['infinity and a value', '{"clip": Infinity}', '{"clip": 1}'],
  ['the end of a long list', ...[1, 2].map((last) => `{"a": [${range(1, 50)},${last}]}`)],
  ['a deep value', ...[1, 2].map((value) => `${'{"a":'.repeat(30)}${value}${'}'.repeat(30)}`)],
])('configs differ in %s', async (_, first, second) => {
  expect((await compare('config.json', first, second)).verdict).toContain(
    '1 of 1 settings differs.',
  )
})

test('a stated null is not a missing setting', async () => {
  const { differing } = await compare('config.yaml', 'lr: 1\nclip: null', 'lr: 1')
  expect(differing).toEqual({ clip: ['None', null] })
})

test('the same values agree however they are spelled', async () => {
  const { verdict, differing } = await compare(
    'train.log',
    "Namespace(learning_rate=0.0010000000474974513, betas=(0.9, 1.0), tags=['a', None])",
    'config: {"lr": 1e-3, "betas": [0.9,1], "tags": ["a",null]}',
  )
  expect(differing).toEqual({})
  expect(verdict).toMatch(/ No setting differs\.$/)
})

test('what a config overrules in the log is kept', async () => {
  const workspace = new Workspace()
  workspace.write('run/train.log', `Namespace(lr=0.2, width=8)\n${stepLines(1, 5)}`)
  workspace.write('run/config.yaml', 'lr: 0.1\nwidth: 8\nstages: [{max_steps: 3}]')
  const { settings, totalSteps } = await workspace.add(workspace.path('run'))
  expect(settings).toEqual({ lr: 0.1, 'lr (log)': 0.2, width: 8, 'stages.0.max_steps': 3 })
  expect(totalSteps).toBeNull()
})
