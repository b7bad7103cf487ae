import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { apiOf } from '../support/api'
import { test } from '../support/hub'
import { FIRST_LINE_AT, TOKEN } from '../support/hub-server'
import { expect, stepLines } from '../support/stepwatch'

const steps = (count) => Array.from({ length: count }, (_, index) => [index + 1, 1 / (index + 1)])
const spoolOf = (stepwatch, job) => join(stepwatch.home, 'spools', job.id)
const add = async (stepwatch, ...words) => (await stepwatch.json('add', ...words))[0]
const SLOW = { timeout: 20_000 }

const everythingIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile())
    .map((path) => readFileSync(path, 'latin1'))
    .join('')

test('a finished job is read whole through breaks, and no secret is stored', async ({
  stepwatch,
  hub,
}) => {
  const job = hub.add({
    stage: 'ERROR',
    message: 'Job failed with exit code: 137. Reason: OOMKilled',
    flavor: 'l4x4',
    arguments: ['--lr', '3e-4', '--api_key', 'secret-in-command', TOKEN],
    environment: { SEED: '7', DB_PASSWORD: 'secret-in-environment' },
  })
  job.print(`${stepLines(1, 30)}again\nagain\n`).breaks.push(700, 1500)

  const run = await add(stepwatch, `${hub.url}/jobs/${job.id}`)
  expect(run).toMatchObject({
    state: 'failed',
    ending: 'host_oom',
    exitStatus: 137,
    settings: { lr: 0.0003, 'env.SEED': 7 },
    facts: { gpu: { value: 'NVIDIA L4' }, gpus: { value: 4 }, price_per_gpu_hour: { value: 0.95 } },
    warnings: [],
  })
  expect(await stepwatch.points(run.id, 'loss')).toEqual(steps(30))
  expect(readFileSync(join(spoolOf(stepwatch, job), 'output.log'), 'utf8')).toBe(
    `${stepLines(1, 30)}again\nagain\n`,
  )
  expect(everythingIn(stepwatch.home)).not.toMatch(new RegExp(`${TOKEN}|secret-in-`))

  await stepwatch.run(['rm', run.id])
  expect(existsSync(spoolOf(stepwatch, job))).toBe(false)
})

test('a cron job reads only what is new, even if the spool is lost', async ({ stepwatch, hub }) => {
  const dict = (step) => `{'loss': ${1 / step}, 'step': ${step}, 'phase': 'warmup'}`
  const job = hub.add().print(dict(1)).print(dict(2))
  const poll = () => add(stepwatch, '--follow', '--timeout', '1', `hf:${job.wire.id}`)
  const run = await poll()
  expect(run).toMatchObject({ state: 'running', step: 2 })
  const samples = readFileSync(join(spoolOf(stepwatch, job), 'samples.jsonl'), 'utf8')
  expect(JSON.parse(samples)).toEqual({
    t: expect.any(Number),
    cpu: 175,
    rss: 2 ** 31,
    gpus: [{ id: 'd901cd7f', busy: 87, memory: 2 ** 33, memoryTotal: 2 ** 34 }],
  })

  rmSync(join(stepwatch.home, 'spools'), { recursive: true })
  job.print(dict(3)).print(dict(4)).enter('COMPLETED')
  expect(await poll()).toMatchObject({ id: run.id, state: 'succeeded', attempts: 1 })
  const exported = async (format) =>
    (await stepwatch.run(['export', run.id, '--format', format])).stdout.trim()
  expect((await exported('jsonl')).split('\n').map((line) => JSON.parse(line))).toMatchObject(
    steps(4).map(([step, loss]) => ({
      step,
      loss,
      phase: 'warmup',
      time: new Date(FIRST_LINE_AT + (step - 1) * 1000).toISOString(),
    })),
  )
  expect(JSON.parse(await exported('summary')).counts.rows).toBe(4)
  expect(hub.count(/whoami/)).toBe(1)
})

test('a closed stream, a killed follower and a lost network end nothing', async ({
  stepwatch,
  hub,
}) => {
  const job = hub.add().print(stepLines(1, 5))
  const follower = stepwatch.start(['add', '--follow', `hf:${job.id}`])
  await expect.poll(() => job.streams.size).toBe(1)
  job.closeStreams()
  job.print(stepLines(6, 10))
  await expect.poll(() => job.streams.size).toBe(1)
  job.print(stepLines(11, 15))
  expect(follower.child.exitCode).toBe(null)
  follower.child.kill('SIGKILL')
  await follower.ended

  job.print(stepLines(16, 20))
  const run = await stepwatch.json('show', 'last')
  expect(run).toMatchObject({ state: 'running', step: 20, offline: false })
  await hub.stop()
  expect(await stepwatch.json('ls')).toMatchObject([{ state: 'running', offline: true }])
  await hub.start()
  expect(await stepwatch.json('cancel', run.id)).toMatchObject({
    state: 'cancelled',
    offline: false,
  })
  expect(job.wire.status.stage).toBe('CANCELED')
  expect(await stepwatch.points(run.id, 'loss')).toEqual(steps(20))
})

test('add returns from a job that is never quiet', async ({ stepwatch, hub }) => {
  const job = hub.add().print(stepLines(1, 50))
  const chatter = setInterval(() => job.print('busy', Date.now()), 100)
  const startedAt = Date.now()
  const run = await add(stepwatch, `hf:${job.id}`).finally(() => clearInterval(chatter))
  expect(run).toMatchObject({ state: 'running', step: 50 })
  expect(Date.now() - startedAt).toBeLessThan(15_000)
})

test('a run does not end while its log cannot be read', async ({ stepwatch, hub }) => {
  const job = hub.add({ stage: 'COMPLETED' }).print(stepLines(1, 5))
  const recover = hub.fail(/logs/, 500)
  const run = await add(stepwatch, `hf:${job.id}`)
  expect(run).toMatchObject({ state: 'unknown', warnings: [expect.stringContaining('500')] })
  recover()
  job.hangs = true
  expect(await stepwatch.json('ls')).toMatchObject([{ state: 'succeeded', step: 5 }])
})

test('refusals are explained, and a rate limit binds other processes', async ({
  stepwatch,
  hub,
}) => {
  const job = hub.add()
  const refusal = async (source, env = {}) => {
    const { status, stderr } = await stepwatch.run(['add', source], { env })
    expect(status).toBe(1)
    return stderr
  }
  expect(await refusal(`hf:${job.id}`, { HF_TOKEN: undefined })).toContain('hf auth login')
  expect(await refusal(`hf:${job.id}`, { HF_TOKEN: 'expired' })).toContain('Invalid credentials')
  expect(await refusal('hf:other/123')).toContain('knows no job other/123')

  hub.fail(/./, 429, { times: 1, headers: { ratelimit: '"api";r=0;t=55' } })
  expect(await refusal('hf:other/456')).toContain('rate limit')
  const asked = hub.requests.length
  expect(await refusal('hf:other/456')).toContain('rate limit')
  expect(hub.requests).toHaveLength(asked)
})

test('watching makes runs of live and tracked jobs only', async ({ stepwatch, hub }) => {
  const running = hub.add({ labels: { name: 'sft' } }).print(stepLines(1, 3))
  const [old] = Array.from({ length: 50 }, () => hub.add({ stage: 'COMPLETED' }))
  const waiting = hub.add({ stage: 'SCHEDULING' })
  const api = apiOf((await stepwatch.serve()).url)
  const runs = async () =>
    Object.fromEntries(
      (await api('runs.list')).runs.map(({ source, state, step }) => [source.path, [state, step]]),
    )

  expect((await api('jobs.watch', { scheduler: 'hf' })).jobs).toHaveLength(52)
  await expect
    .poll(runs, SLOW)
    .toEqual({ [running.id]: ['running', 3], [waiting.id]: ['queued', null] })

  rmSync(spoolOf(stepwatch, running), { recursive: true })
  running.print(stepLines(4, 6))
  old.print(stepLines(1, 2))
  const yaml = `jobs:\n  - job_id: ${old.wire.id}\n    task: sft\n    seed: 1\n`
  await api('jobs.track', { scheduler: 'hf', batch: 'batch.yaml', yaml })
  await api('jobs.cancel', { scheduler: 'hf', jobs: [waiting.id] })
  await expect.poll(runs, SLOW).toEqual({
    [running.id]: ['running', 6],
    [waiting.id]: ['cancelled', null],
    [old.id]: ['succeeded', 2],
  })
  expect((await stepwatch.json('show', 'sft-seed1')).source.path).toBe(old.id)

  const { id } = (await api('runs.list')).runs.find(({ source }) => source.path === running.id)
  expect(await stepwatch.points(id, 'loss')).toEqual(steps(6))
  await stepwatch.run(['rm', id])
  await expect.poll(() => running.streams.size, SLOW).toBe(0)
  expect(existsSync(spoolOf(stepwatch, running))).toBe(false)
})
