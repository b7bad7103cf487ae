// What a host does by itself, with no Stepwatch running and no link.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { SECRET } from '../../main/testing/webhook-server'
import { CARDS, withGpus } from '../support/gpus'
import { CRASHING_TRAINER, curveUpTo, RETRYING } from '../support/resuming'
import { connectBox, freePort, test as base } from '../support/ssh-server'
import { expect, untilFile } from '../support/stepwatch'
import { withWebhook } from '../support/webhook'

const test = withWebhook(withGpus(base))

const launch = (stepwatch, name, options, ...command) =>
  stepwatch.json('run', '--host', 'box', '--detach', '--name', name, ...options, '--', ...command)

const hasEnded = (run) =>
  readFileSync(join(run.source.path, 'exit.json'), 'utf8').includes('status')

function urlFiles(run) {
  const folder = join(run.source.path, 'alerts')
  return readdirSync(folder)
    .filter((name) => name.endsWith('.url'))
    .map((name) => join(folder, name))
}

function commandLines() {
  return readdirSync('/proc').map((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8')
    } catch {
      return ''
    }
  })
}

function closeLaptop(box) {
  box.wire.isDown = true
  box.wire.cut({ silently: false })
}

test('a host queues, retries and stops its runs alone', async ({ stepwatch, box, gpus }) => {
  stepwatch.env.STEPWATCH_NO_WATCHER = '1'
  gpus.install(CARDS.h100, CARDS.idle)
  await connectBox(stepwatch, box, 'builtin', gpus.sshOptions)
  box.write('train.sh', CRASHING_TRAINER)
  const refusal = await stepwatch.run(['run', '--host', 'box', '--gpus', '3', '--', 'true'])
  expect(refusal).toMatchObject({ status: 2, stderr: expect.stringContaining('box cannot give 3') })

  const diverging = `${untilFile('go')}; echo step 1 loss nan; ${untilFile('never')}`
  box.write('choose.sh', 'export CUDA_VISIBLE_DEVICES=7\n')
  const devices = ['sh', '-c', 'echo on $CUDA_VISIBLE_DEVICES']
  const runs = [
    await launch(stepwatch, 'nan', ['--gpus', '1', '--stop-on', 'nan'], 'sh', '-c', diverging),
    await launch(stepwatch, 'train', ['--gpus', '1', ...RETRYING], 'sh', 'train.sh'),
    await launch(
      stepwatch,
      'score',
      ['--gpus', '1', '--after', 'train', '--setup', '. ./choose.sh'],
      ...devices,
    ),
    await launch(stepwatch, 'never', ['--after', 'nan'], 'true'),
  ]
  expect(runs.map(({ state }) => state)).toEqual(['running', 'queued', 'queued', 'queued'])
  closeLaptop(box)
  box.write('go', '')
  await expect.poll(() => runs.every(hasEnded), { timeout: 40_000 }).toBe(true)

  box.wire.isDown = false
  expect((await stepwatch.json('ls')).reverse()).toMatchObject([
    { state: 'cancelled', cause: 'Stopped by rule 1: a loss that is not finite' },
    { state: 'succeeded', attempts: 2 },
    { state: 'succeeded' },
    { state: 'cancelled', cause: 'Not started, since nan was cancelled' },
  ])
  expect(await stepwatch.points('train', 'loss')).toEqual(curveUpTo(40))
  expect(stepwatch.log(runs[2])).toBe('on 1\n')
})

test('an allowed host tells a silence and an end, and Stepwatch repeats neither', async ({
  stepwatch,
  box,
  webhook,
}) => {
  stepwatch.env.STEPWATCH_NO_WATCHER = '1'
  await connectBox(stepwatch, box, 'system')
  await stepwatch.json('alerts add', webhook.url)
  const script = `echo step 41 loss 2; ${untilFile('go')}; echo 'step 42 loss 1 private'; exit 3`
  const unallowed = await launch(stepwatch, 'quiet', [], 'sh', '-c', script)
  expect(existsSync(join(unallowed.source.path, 'alerts'))).toBe(false)

  expect(await stepwatch.json('alerts allow', 'box', '--silence', '2')).toMatchObject({
    problem: null,
  })
  const name = `it's "gpt" $(id) & é|x`
  const run = await launch(stepwatch, name, [], 'sh', '-c', script)
  closeLaptop(box)
  expect(urlFiles(run).map((path) => statSync(path).mode & 0o777)).toEqual([0o600])
  await expect.poll(webhook.titles).toEqual(['A test from box', `${name} met trouble`])
  webhook.isDown = true
  box.write('go', '')
  await expect.poll(() => webhook.refused).toBe(1)
  expect(urlFiles(run)).toEqual([])
  expect(commandLines().join()).not.toContain(SECRET)
  webhook.isDown = false
  await expect.poll(() => webhook.titles().slice(2)).toEqual([`${name} failed`])
  expect(webhook.requests.slice(1).map(({ body }) => JSON.parse(body))).toMatchObject([
    { body: expect.stringMatching(/^No output for \ds · step 41$/) },
    {
      run: run.id,
      body: expect.stringMatching(/^Exited with status 3 · ran for \d+s · step 42$/),
      news: [{ kind: 'failed', host: 'box', step: 42 }],
    },
  ])

  box.wire.isDown = false
  await stepwatch.serve()
  await expect
    .poll(() => webhook.titles().slice(3))
    .toEqual(['While Stepwatch was away: quiet failed'])
  const [{ news }] = await stepwatch.json('alerts log')
  expect(news.filter((one) => one.toldByHost).map(({ kind }) => kind)).toEqual([
    'failed',
    'finding',
  ])
  await stepwatch.run(['export', run.id, '--format', 'bundle', '-o', 'run.zip'])
  const stored = ['run.zip', '.home/catalog.sqlite', '.home/catalog.sqlite-wal']
  expect(stored.map((file) => stepwatch.read(file)).join()).not.toContain(SECRET)
})

test('a host with no way out says so, and the watcher tells in its place', async ({
  stepwatch,
  box,
  webhook,
}) => {
  const deadProxy = `http://127.0.0.1:${await freePort()}`
  await connectBox(stepwatch, box, 'builtin', { server: `SetEnv http_proxy=${deadProxy}` })
  await stepwatch.json('alerts add', webhook.url)
  const complaint = expect.stringContaining('box cannot send alerts: it has no way out')
  expect(await stepwatch.run(['alerts', 'allow', 'box'])).toMatchObject({
    status: 1,
    stderr: complaint,
  })
  const crash = "echo 'ValueError: bad batch'; exit 1"
  const words = ['run', '--host', 'box', '--name', 'gpt', '--', 'sh', '-c', crash]
  expect(await stepwatch.run(words)).toMatchObject({ status: 1, stderr: complaint })
  await expect.poll(webhook.titles).toEqual(['gpt failed'])
  expect(JSON.parse(webhook.requests[0].body).body).toBe('ValueError: bad batch')

  const live = await launch(stepwatch, 'live', [], 'sh', '-c', untilFile('never'))
  await stepwatch.json('alerts deny', 'box')
  expect(urlFiles(live)).toEqual([])
})
