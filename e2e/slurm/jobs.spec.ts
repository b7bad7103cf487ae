import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { onEachNode, refusalIn } from '../../main/sources/slurm/node-step'
import { apiOf } from '../support/api'
import { test } from '../support/slurm-cluster'
import { connectBox } from '../support/ssh-server'
import { expect, stepLines, untilFile } from '../support/stepwatch'

const NAME = 'lr=1,wd|0'
const steps = (from, to) =>
  `for step in $(seq ${from} ${to}); do echo "step $step loss 0.$((100 - step))"; done`
const curve = (from, to) =>
  Array.from({ length: to - from + 1 }, (_, index) => [from + index, (100 - from - index) / 100])
const TRAINER = `#!/bin/sh
${steps(1, 5)}
case $SLURM_ARRAY_TASK_ID-\${SLURM_RESTART_COUNT:-0} in
  1-0) echo 'RuntimeError: shapes do not match' >&2; exit 3 ;;
  2-0 | 3-0) ${untilFile('never')} ;;
esac
${untilFile('go')}
${steps(6, 9)}
`

async function serve(stepwatch, scheduler) {
  const ask = apiOf((await stepwatch.serve()).url)
  const refresh = async () =>
    Object.fromEntries((await ask('jobs.watch', { scheduler })).jobs.map((job) => [job.id, job]))
  const runs = async () =>
    Object.fromEntries((await ask('runs.list')).runs.map((run) => [run.name, run]))
  return { ask, refresh, runs }
}

test('an array keeps its states and curves, also once the controller has forgotten it', async ({
  stepwatch,
  box,
  slurm,
}) => {
  test.setTimeout(150_000)
  await connectBox(stepwatch, box, 'builtin')
  const { ask, refresh, runs } = await serve(stepwatch, 'box')
  const logs = ['--output=%x-%A_%2a.out', '--error=%x-%j.err']
  const array = slurm.submit('-J', NAME, '--array=0-3', ...logs, box.write('train.sh', TRAINER))
  const names = [0, 1, 2, 3].map((task) => `${NAME}-${array}_${task}`)
  const each = (read) => async () => {
    await refresh()
    const listed = await runs()
    return names.map((name) => listed[name] && read(listed[name]))
  }
  const outcomes = each(({ state, ending, step, attempts }) => [state, ending, step, attempts])
  await expect.poll(each(({ step }) => step)).toEqual([5, 5, 5, 5])

  expect(await stepwatch.run(['cancel', names[2]])).toMatchObject({ status: 0 })
  slurm.run('scontrol', 'requeue', `${array}_3`)
  await expect.poll(async () => (await outcomes())[3][0]).toBe('queued')
  await slurm.release(`${array}_3`)
  const attemptsRead = async () => (await ask('runs.get', { run: names[3] })).attemptList.length
  await expect.poll(attemptsRead, { timeout: 40_000 }).toBe(2)
  box.write('go', '')
  const expected = [
    ['succeeded', 'completed', 9, 1],
    ['failed', 'exception', 5, 1],
    ['cancelled', 'cancelled', 5, 1],
    ['succeeded', 'completed', 9, 2],
  ]
  await expect.poll(outcomes).toEqual(expected)

  await slurm.purge()
  expect(await outcomes()).toEqual(expected)
  const jobs = Object.values(await refresh()).sort((a, b) => a.id.localeCompare(b.id))
  expect(jobs.map(({ name, state }) => [name, state])).toEqual(
    ['COMPLETED', 'FAILED', 'CANCELLED', 'COMPLETED'].map((state) => [NAME, state]),
  )
  expect(await stepwatch.json('show', names[1])).toMatchObject({
    exitStatus: 3,
    cause: 'RuntimeError: shapes do not match',
  })
  const curves = [curve(1, 9), curve(1, 5), curve(1, 5), [...curve(1, 5), ...curve(1, 9)]]
  for (const [task, name] of names.entries()) {
    const { points } = await ask('series.points', { run: name, key: 'loss' })
    expect(points).toEqual(curves[task])
  }
})

test('one squeue serves all jobs, and a hung or failing one changes nothing', async ({
  stepwatch,
  box,
  slurm,
}) => {
  await connectBox(stepwatch, box, 'system')
  const script = `${steps(1, 5)}; ${untilFile('more')}; ${steps(6, 9)}; ${untilFile('never')}`
  const array = slurm.submit('-J', 'two\nlines', '--array=0-5%2', '--wrap', script)
  const gpus = ['--gres=gpu:a100:2', '--time=90', '--output=%N-%u-%J-%s-%t%%.log']
  const single = slurm.submit('-J', 'gpus', ...gpus, '--wrap', script)
  const late = slurm.submit('--begin=now+1hour', '--wrap', 'true', ':', '-n1')
  await expect
    .poll(() => Object.values(slurm.states()).filter((state) => state === 'RUNNING'))
    .toHaveLength(3)
  const { ask, refresh, runs } = await serve(stepwatch, 'box')
  const running = async () =>
    Object.values(await runs()).flatMap((run) => (run.state === 'running' ? [run.step] : []))

  const jobs = await refresh()
  expect(jobs[`${array}_5`]).toMatchObject({ name: 'two\nlines', reason: 'JobArrayTaskLimit' })
  expect(jobs[single]).toMatchObject({ limitSeconds: 5400, facts: { gpus: 2, gpu: 'a100' } })
  expect(jobs[late]).toMatchObject({ state: 'PENDING', runState: 'queued' })
  expect(Object.keys(jobs)).toHaveLength(8)
  await expect.poll(running).toEqual([5, 5, 5])
  expect(await stepwatch.json('ls')).toHaveLength(4)
  expect(slurm.squeueCalls).toBe(1)

  slurm.beforeSqueue(`${untilFile('fail')}; echo 'Unable to contact slurm controller' >&2; exit 1`)
  const hung = ask('jobs.watch', { scheduler: 'box' })
  await expect.poll(() => slurm.squeueCalls).toBe(2)
  box.write('more', '')
  await expect.poll(running).toEqual([9, 9, 9])
  box.write('fail', '')
  expect((await hung).problem).toBe('squeue failed on box: Unable to contact slurm controller')
  expect(await running()).toHaveLength(3)

  slurm.beforeSqueue('')
  await ask('jobs.cancel', { scheduler: 'box', jobs: Object.keys(jobs) })
  await expect
    .poll(async () => Object.values(await refresh()).map(({ id, state }) => [id, state]))
    .toEqual(Object.keys(jobs).map((id) => [id, 'CANCELLED']))
})

test('a log added by its path is the run of its job, which a requeue brings back to life', async ({
  stepwatch,
  box,
  slurm,
}) => {
  Object.assign(stepwatch.env, slurm.env, { SQUEUE_PARTITION: 'other' })
  symlinkSync(box.home, stepwatch.path('link'))
  const script = `if [ -z "$SLURM_RESTART_COUNT" ]; then ${steps(1, 5)}; exit 1; fi; ${steps(4, 9)}`
  const output = ['--open-mode=append', `--output=${stepwatch.path('link')}/train.log`]
  const job = slurm.submit(...output, '--wrap', script)
  await expect.poll(() => slurm.states()[job]).toBe('FAILED')
  const [byPath] = [await stepwatch.json('add', join(box.home, 'train.log'))].flat()
  const [byJob] = [await stepwatch.json('add', `slurm:local/${job}`)].flat()
  expect(byJob).toMatchObject({ id: byPath.id, state: 'failed', exitStatus: 1 })

  slurm.run('scontrol', 'requeue', job)
  await slurm.release(job)
  await expect.poll(() => slurm.states()[job], { timeout: 40_000 }).toBe('COMPLETED')
  const { refresh, runs } = await serve(stepwatch, 'local')
  await refresh()
  await expect
    .poll(async () => Object.values(await runs()))
    .toMatchObject([{ id: byPath.id, state: 'succeeded', step: 9, attempts: 2 }])

  stepwatch.write('logs/old-4100.out', `${stepLines(1, 3)}*** JOB 4100 DUE TO TIME LIMIT ***\n`)
  expect([await stepwatch.json('add', 'slurm:local/4100')].flat()).toMatchObject([
    { ending: 'time_limit', step: 3 },
  ])
  expect(await stepwatch.run(['add', 'slurm:local/4101'])).toMatchObject({
    status: 1,
    stderr: 'stepwatch: local knows no job 4101.\n',
  })
})

for (const [shell, profile, setting] of [
  ['/usr/bin/tcsh', '.login', 'setenv'],
  ['/usr/bin/fish', '.config/fish/config.fish', 'status is-login; and set -x'],
]) {
  test(`a node's failure shows through ${shell} and one session`, async ({
    stepwatch,
    box,
    slurm,
  }) => {
    await connectBox(stepwatch, box, 'builtin', { shell, server: 'MaxSessions 1' })
    box.write(profile, `echo Welcome\n${setting} SLURM_CONF ${slurm.env.SLURM_CONF}\n`)
    const job = slurm.submit('--no-requeue', '--wrap', untilFile('never'))
    await expect.poll(() => slurm.states()[job]).toBe('RUNNING')
    slurm.run('scontrol', 'update', 'NodeName=n1', 'State=DOWN', 'Reason=test')
    await expect.poll(() => slurm.states()[job]).toBe('NODE_FAIL')
    const runs = [await stepwatch.json('add', `slurm:box/${job}`)].flat()
    expect(runs).toMatchObject([{ state: 'failed', ending: 'node_failure' }])
  })
}

test("a program runs on a job's nodes until the site refuses", async ({ slurm }) => {
  const job = slurm.submit('--wrap', untilFile('never'))
  await expect.poll(() => slurm.states()[job]).toBe('RUNNING')
  const step = (id) => slurm.attempt(...onEachNode(id, 1, undefined, ['printenv', 'SLURM_JOB_ID']))
  expect(step(job).stdout.trim()).toBe(`0: ${job}`)
  expect(refusalIn(step(job).stderr)).toContain('Step limit reached')
  expect(refusalIn(step('999').stderr)).toBeNull()
})

test('a login host without Slurm, or that forbids reaching nodes, says so', async ({
  stepwatch,
  box,
}) => {
  await connectBox(stepwatch, box, 'builtin', { server: 'AllowTcpForwarding no' })
  for (const program of ['env', 'sed']) symlinkSync(`/usr/bin/${program}`, join(box.home, program))
  box.write('.profile', 'PATH=$HOME\n')
  expect(await stepwatch.run(['add', 'slurm:box'])).toMatchObject({
    status: 1,
    stderr: 'stepwatch: Slurm was not found on box: squeue is not on the PATH.\n',
  })
  const tunnel = stepwatch.start(['tunnel', 'box', `localhost:${box.port}`])
  await tunnel.prints('http://')
  await fetch(tunnel.output.stdout.trim()).catch(() => {})
  await tunnel.prints('The site forbids reaching localhost through box')
})
