import { existsSync, readdirSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { BIN, expect, stepLines, test, untilFile } from '../support/stepwatch'
import { stepwatchOnTerminal } from '../support/terminal'

test('a log is all there after its file is gone', async ({ stepwatch }) => {
  const path = stepwatch.write(
    'gpt.log',
    `lr: 0.1\n${stepLines(1, 100, (step) => (step === 100 ? 'nan' : 101 - step))}`,
  )
  const [added] = await stepwatch.json('add', 'gpt.log')
  rmSync(path)
  expect(await stepwatch.json('show', 'gpt')).toMatchObject({
    id: added.id,
    step: 100,
    totalSteps: null,
    attempts: 1,
    ending: 'nan',
    settings: { lr: 0.1 },
    series: [
      {
        key: 'loss',
        role: 'train_loss',
        count: 100,
        first: 100,
        last: 'NaN',
        min: 2,
        max: 100,
        firstStep: 1,
        lastStep: 100,
      },
    ],
  })
  expect((await stepwatch.run(['logs', 'last', '-n', '2'])).stdout).toBe(
    'step 99 loss 2\nstep 100 loss nan\n',
  )
  expect((await stepwatch.run(['series', 'last', 'train_loss', '--points', '2'])).stdout).toBe(
    'step\tloss\n1\t100\n100\tNaN\n',
  )
  expect((await stepwatch.run(['ls', 'state:failed', 'gp'])).stdout).toContain(added.id)
  expect(await stepwatch.json('ls', 'state:running')).toEqual([])
  expect(statSync(join(stepwatch.home, 'catalog.sqlite')).mode & 0o077).toBe(0)
})

test('inspect --explain says what each number was taken for', async ({ stepwatch }) => {
  stepwatch.write('a.log', [1, 2, 3, 4].map((at) => `cycle ${at} energy ${1 / at}\n`).join(''))
  const { stdout } = await stepwatch.run(['inspect', 'a.log', '--explain'])
  expect(stdout).toMatch(/4 × cycle \{\} energy \{\}\s+1 +step +cycle +a whole number that rises/)
  const [{ explanations }] = await stepwatch.json('inspect', 'a.log', '--explain')
  expect(explanations[0].kinds[0].numbers).toMatchObject([
    { takenFor: 'step' },
    { takenFor: 'metric' },
  ])
})

test('inspect stores nothing', async ({ stepwatch }) => {
  stepwatch.write('a.log', stepLines(1, 3))
  expect((await stepwatch.json('inspect', 'a.log'))[0].series[0].count).toBe(3)
  expect((await stepwatch.run(['inspect', 'a.log'])).stdout).toContain('train_loss')
  expect(existsSync(stepwatch.home)).toBe(false)
})

test('add reads standard input', async ({ stepwatch }) => {
  const { stdout } = await stepwatch.run(['add', '-', '--json'], { input: stepLines(1, 5) })
  expect(JSON.parse(stdout)).toMatchObject([{ state: 'unknown', series: [{ count: 5 }] }])
})

test('standard input may be a JSON document, or a log that opens with one', async ({
  stepwatch,
}) => {
  const add = async (input) =>
    JSON.parse((await stepwatch.run(['add', '-', '--json'], { input })).stdout)
  const history = [1, 2, 3].map((step) => ({ step: step * 10, epoch: step, loss: 1 / step }))
  const state = { global_step: 30, max_steps: 50, log_history: history }
  for (const indent of [0, 2]) {
    expect(await add(JSON.stringify(state, null, indent))).toMatchObject([
      { name: 'stdin', totalSteps: 50, series: [{ key: 'loss', count: 3, lastStep: 30 }] },
    ])
  }
  const log = `${JSON.stringify({ seed: 1 }, null, 2)}\n${stepLines(1, 5)}`
  expect(await add(log)).toMatchObject([{ series: [{ count: 5 }] }])
})

test('binary standard input is refused, and leaves no copy', async ({ stepwatch }) => {
  const input = Buffer.from(Array.from({ length: 4096 }, (_, index) => (index * 37) % 256))
  expect(await stepwatch.run(['add', '-'], { input })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Standard input is a binary file'),
  })
  expect(readdirSync(join(stepwatch.home, 'imports'))).toEqual([])
  expect((await stepwatch.run(['add', '-'])).stderr).toContain('Standard input is empty')
})

test('add --follow picks up the runs that appear in a folder', async ({ stepwatch }) => {
  const finished = `${stepLines(1, 4)}Training complete\n`
  const states = async () => (await stepwatch.json('ls')).map(({ state }) => state)
  stepwatch.write('sweep/a.log', finished)
  const adding = stepwatch.start(['add', 'sweep', '--follow', '--json'])
  await expect.poll(states).toEqual(['succeeded'])
  stepwatch.write('sweep/b.log', finished)
  await expect.poll(states).toEqual(['succeeded', 'succeeded'])
  adding.child.kill('SIGINT')
  expect(JSON.parse((await adding.ended).stdout)).toMatchObject([{ name: 'a' }, { name: 'b' }])
})

test('add --follow on the folder of one run ends with that run', async ({ stepwatch }) => {
  stepwatch.write('gpt/config.json', '{"lr": 0.1}')
  stepwatch.write('gpt/train.log', `${stepLines(1, 4)}Training complete\n`)
  expect(await stepwatch.json('add', 'gpt', '--follow')).toMatchObject([{ state: 'succeeded' }])
})

test('ls reads a log that has grown again after it went quiet', async ({ stepwatch }) => {
  stepwatch.write('a.log', stepLines(1, 2))
  expect(await stepwatch.json('add', 'a.log')).toMatchObject([{ state: 'unknown' }])
  stepwatch.write('a.log', stepLines(3, 4), { flag: 'a' })
  expect(await stepwatch.json('ls')).toMatchObject([{ state: 'running', step: 4 }])
})

test('add --follow and logs -f keep reading until the log shows its end', async ({ stepwatch }) => {
  stepwatch.write('a.log', stepLines(1, 2))
  const adding = stepwatch.start(['add', 'a.log', '--follow', '--json'])
  await expect.poll(async () => (await stepwatch.json('ls')).length).toBe(1)
  const logs = stepwatch.start(['logs', 'a', '-f'])
  await logs.prints('step 2')
  stepwatch.write('a.log', `${stepLines(3, 4)}Training complete\n`, { flag: 'a' })
  expect(JSON.parse((await adding.ended).stdout)).toMatchObject([{ state: 'succeeded', step: 4 }])
  expect((await logs.ended).stdout).toBe(`${stepLines(1, 4)}Training complete\n`)
})

test('several processes that add one log at once make one run', async ({ stepwatch }) => {
  stepwatch.write('a.log', stepLines(1, 30_000))
  const results = await Promise.all([1, 2, 3, 4].map(() => stepwatch.json('add', 'a.log')))
  expect(results.map(([run]) => [run.id, run.series[0].count])).toEqual(
    results.map(() => [results[0][0].id, 30_000]),
  )
})

test('wait draws a bar with the latest reward, and then gives the result', async ({
  stepwatch,
}) => {
  await stepwatch.detach(`echo "step 5/10 loss 2 reward 0.75"; echo ready; ${untilFile('go')}`)
  const { shows, ended } = stepwatchOnTerminal(stepwatch, ['wait', 'last'])
  await shows('██████████░░░░░░░░░░ 50% step 5 of 10 · reward 0.75')
  stepwatch.write('go', '')
  await shows('Succeeded')
  expect(await ended).toBe(0)
})

for (const [words, status, message] of [
  [['add', 'missing.log'], 1, 'missing.log does not exist'],
  [['add', 'weights.bin'], 1, 'is a binary file'],
  [['add', 'empty.log'], 0, 'is empty'],
  [['inspect', 'prose.txt'], 0, 'No metrics were found'],
  [['show', 'last'], 1, 'no runs yet'],
  [['show', 'nothing'], 1, 'no run "nothing"'],
  [['run'], 2, 'missing required argument'],
  [['run', '--fact', 'size=1', '--', 'true'], 2, 'params'],
  [['run', '--cwd', 'nowhere', '--', 'true'], 2, 'no folder'],
  [['wait', 'last', '--timeout', 'soon'], 2, 'number of seconds'],
  [['serise'], 2, 'Did you mean series'],
]) {
  test(`${words.join(' ')} says what is wrong`, async ({ stepwatch }) => {
    stepwatch.write(
      'weights.bin',
      Buffer.from(Array.from({ length: 4096 }, (_, index) => (index * 37) % 256)),
    )
    stepwatch.write('empty.log', '')
    stepwatch.write('prose.txt', 'Nothing to see.\n')
    expect(await stepwatch.run(words)).toMatchObject({
      status,
      stderr: expect.stringContaining(message),
    })
  })
}

test('the built command runs by itself, and knows its version and its commands', async ({
  stepwatch,
}) => {
  expect((await stepwatch.launch(BIN, ['--version']).ended).stdout).toMatch(/^\d+\.\d+\.\d+\n$/)
  expect(await stepwatch.run(['--help'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('inspect'),
  })
})

test('without a display, the app is served to a browser', async ({ stepwatch }) => {
  test.skip(process.platform !== 'linux', 'Other systems always have a display.')
  const app = stepwatch.start([], { env: { DISPLAY: '', WAYLAND_DISPLAY: '' } })
  await app.prints('token=')
  expect(app.output.stderr).toBe(
    'stepwatch: There is no display, so this is the browser version.\n',
  )
  expect((await fetch(app.output.stdout.trim())).status).toBe(200)
})
