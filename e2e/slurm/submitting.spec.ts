import { readdirSync } from 'node:fs'
import { repositoryWith } from '../support/jobs'
import { runState } from '../support/screens'
import { test as base } from '../support/slurm-cluster'
import { connectBox } from '../support/ssh-server'
import { expect, untilFile } from '../support/stepwatch'
import { withWebhook } from '../support/webhook'

const test = withWebhook(base)

/** It goes on from the file `saved`. The first time, it never ends by itself. */
const RESUMING = `#!/bin/sh
#SBATCH --job-name=gpt --output=train.log
start=$(cat saved 2>/dev/null || echo 0)
for step in $(seq $((start + 1)) $((start + 5))); do echo "step $step loss 0.$((100 - step))"; done
[ -e saved ] || { echo 3 >saved; ${untilFile('never')}; }
`

test('a submitted job is followed, times out, and goes on as the same run', async ({
  stepwatch,
  box,
  slurm,
}) => {
  await connectBox(stepwatch, box, 'builtin')
  const git = repositoryWith(stepwatch, {
    'remote/train.sbatch': RESUMING,
  })
  box.write('train.sbatch', `${RESUMING}# Changed\n`)
  const refusal = await stepwatch.run(['submit', 'box', 'train.sbatch', '--', '--partition=nope'])
  expect(refusal).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/sbatch: error: invalid partition specified: nope/),
  })

  const [run] = await stepwatch.json(
    'submit',
    'box',
    'train.sbatch',
    '--tag',
    'night',
    '--',
    '--hold',
  )
  expect(run).toMatchObject({
    name: 'gpt',
    state: 'queued',
    tags: ['night'],
    launch: { cwd: box.home, git: { commit: git('rev-parse', 'HEAD').trim(), dirty: true } },
  })
  expect((await stepwatch.run(['export', 'gpt', '--format', 'patch'])).stdout).toContain(
    '+# Changed',
  )
  box.write('score.sbatch', '#!/bin/sh\n')
  const [score] = await stepwatch.json('submit', 'box', 'score.sbatch', '--after', 'gpt')
  expect(slurm.run('squeue', '-h', '-j', score.job.id, '-o%E')).toContain(`afterok:${run.job.id}`)

  slurm.run('scontrol', 'release', run.job.id)
  await expect.poll(() => stepwatch.read('remote/saved')).toBe('3\n')
  await slurm.timeOut(run.job.id)
  await slurm.refresh('box')
  expect(await stepwatch.json('show', 'gpt')).toMatchObject({ ending: 'time_limit', step: 5 })

  const both = await Promise.all([1, 2].map(() => stepwatch.run(['resubmit', 'gpt', '--json'])))
  expect(both.map(({ status }) => status === 0).sort()).toEqual([false, true])
  const [again] = JSON.parse(both.find(({ status }) => status === 0).stdout)
  expect([again.id, again.job.id === run.job.id]).toEqual([run.id, false])
  slurm.run('scontrol', 'release', again.job.id)
  await expect.poll(() => slurm.states()[again.job.id]).toBe('COMPLETED')
  const { jobs } = await slurm.refresh('box')
  expect(await stepwatch.json('show', run.id)).toMatchObject({
    state: 'succeeded',
    tags: ['night'],
    attemptList: [{ lastStep: 5 }, { firstStep: 4, lastStep: 8 }],
  })
  expect(Object.fromEntries(jobs.map(({ id, runState }) => [id, runState]))).toEqual({
    [run.job.id]: 'failed',
    [score.job.id]: 'cancelled',
    [again.job.id]: 'succeeded',
  })
  expect(await stepwatch.json('ls')).toHaveLength(2)

  box.write('other.sbatch', '#!/bin/sh\n#SBATCH --output=train.log\nsleep 1; echo step 1 loss 7\n')
  const [other] = await stepwatch.json('submit', 'box', 'other.sbatch')
  await expect.poll(() => slurm.states()[other.job.id]).toBe('COMPLETED')
  await slurm.refresh('box')
  expect(await stepwatch.points(other.id, 'loss')).toEqual([[1, 7]])
  expect(await stepwatch.json('show', run.id)).toMatchObject({ attempts: 2, step: 8 })
})

test('a cut link and a killed command submit once, and the login host tells the ends', async ({
  stepwatch,
  box,
  slurm,
  webhook,
}) => {
  stepwatch.env.STEPWATCH_NO_WATCHER = '1'
  await connectBox(stepwatch, box, 'builtin')
  await stepwatch.json('alerts add', webhook.url)
  await stepwatch.json('alerts allow', 'box')
  box.write(
    'sweep.sbatch',
    `#!/bin/sh\n${untilFile('go')}\necho step 9 loss 1 >&2\nexit $SLURM_ARRAY_TASK_ID\n`,
  )
  const slowly = `#!/bin/sh\necho >>calls; ${untilFile('answer')}; exec /usr/bin/sbatch "$@"\n`
  stepwatch.write('slurm/bin/sbatch', slowly, { mode: 0o755 })

  const words = [
    'submit',
    '--json',
    '--name',
    'sweep',
    'box',
    'sweep.sbatch',
    '--',
    '--array=0-1',
    '--error=%j.err',
  ]
  const killed = stepwatch.start(words)
  await expect.poll(() => stepwatch.read('remote/calls')).toBe('\n')
  killed.child.kill('SIGKILL')
  await killed.ended
  const { bytesToClient } = box.wire
  const repeated = stepwatch.start(words)
  // A login takes less than this, so by then it is asking for sbatch's answer.
  await expect.poll(() => box.wire.bytesToClient - bytesToClient).toBeGreaterThan(5000)
  box.wire.cut({ silently: false })
  box.write('answer', '')
  const tasks = JSON.parse((await repeated.ended).stdout)
  expect(tasks.map(({ name }) => name).sort()).toEqual(['sweep-1_0', 'sweep-1_1'])
  expect([stepwatch.read('remote/calls'), Object.keys(slurm.states()).sort()]).toEqual([
    '\n',
    ['1_0', '1_1'],
  ])

  box.write('go', '')
  await expect
    .poll(() => webhook.titles().slice(1).sort())
    .toEqual(['sweep failed', 'sweep finished'])
  expect(webhook.requests.map(({ body }) => JSON.parse(body).body)).toContainEqual(
    expect.stringMatching(/^Slurm says FAILED · ran for \d+s · step 9 · job 1_1$/),
  )
  const [folder] = readdirSync(`${box.home}/.stepwatch/submissions`).filter(
    (name) => !name.includes('.'),
  )
  expect(readdirSync(`${box.home}/.stepwatch/submissions/${folder}/alerts`).join()).not.toContain(
    '.url',
  )

  await slurm.refresh('box')
  await stepwatch.serve()
  await expect
    .poll(async () => (await stepwatch.json('alerts log')).map(({ deliveries }) => deliveries))
    .toMatchObject([[{ state: 'toldByHost' }]])
  expect(webhook.requests).toHaveLength(3)
})

test.describe('with accounting', () => {
  test.use({ slurmOptions: { hasAccounting: true } })

  test('sacct tells the outcomes of jobs that the controller has forgotten', async ({
    stepwatch,
    box,
    slurm,
  }) => {
    await connectBox(stepwatch, box, 'builtin')
    const script = box.write('job.sh', `#!/bin/sh\necho step 1 loss 1\nexit $SLURM_ARRAY_TASK_ID\n`)
    const array = slurm.submit('-J', 'a|b', '--array=0,3', '--gres=gpu:1', '--time=5', script)
    const dependent = slurm.submit(
      `--dependency=afterok:${array}`,
      '--kill-on-invalid-dep=yes',
      script,
    )
    const held = slurm.submit('--hold', '--array=1-2', script)
    slurm.run('scancel', held)
    await expect.poll(() => slurm.run('squeue', '-h')).toBe('')
    await slurm.purge()
    await expect.poll(() => slurm.run('sacct', '-nX', '--state=pending,running')).toBe('')

    const runs = await stepwatch.json(
      'add',
      ...[array, dependent, held].map((id) => `slurm:box/${id}`),
    )
    const byJob = Object.fromEntries(runs.map((run) => [run.job.id, run]))
    expect(byJob).toMatchObject({
      [`${array}_0`]: {
        name: `a|b-${array}_0`,
        state: 'succeeded',
        step: 1,
        facts: { gpus: { value: 1 } },
      },
      [`${array}_3`]: { state: 'failed', exitStatus: 3, job: { limitSeconds: 300, nodes: 'n1' } },
      [dependent]: { state: 'cancelled', cause: 'Slurm cancelled the job', startedAt: null },
      [`${held}_1`]: { state: 'cancelled', cause: 'The job was cancelled', exitStatus: null },
    })
  })
})

test("the form shows sbatch's refusal, submits, and continues a failed job", async ({
  stepwatch,
  slurm,
  page,
}) => {
  Object.assign(stepwatch.env, slurm.env)
  stepwatch.write(
    'job.sh',
    '#!/bin/sh\necho "step $1 loss 1"\n[ -e once ] || { touch once; exit 1; }\n',
  )
  const { url } = await stepwatch.serve()
  await page.goto(`${url}#/jobs`)
  const dialog = page.getByRole('dialog')
  await page.getByRole('button', { name: 'Submit a job…' }).click()
  await dialog.getByLabel('Login host').selectOption('local')
  await dialog.getByLabel('Folder').fill(stepwatch.folder)
  await dialog.getByLabel('Batch script').fill('job.sh')
  await dialog.getByLabel('Its arguments').fill('5')
  await dialog.getByLabel('Options for sbatch').fill('--gres=gpu:9')
  await dialog.getByRole('button', { name: 'Submit' }).click()
  await expect(dialog.getByRole('alert')).toContainText(
    'Requested node configuration is not available',
  )
  await dialog.getByLabel('Options for sbatch').fill("--job-name 'my job'")
  await dialog.getByRole('button', { name: 'Submit' }).click()

  // The job that was refused has the first id.
  await expect.poll(() => slurm.states()[2]).toBe('FAILED')
  await page.getByRole('button', { name: 'Watch all' }).click()
  await page.getByRole('region', { name: 'Jobs' }).getByRole('button', { name: 'my job' }).click()
  await page.getByRole('button', { name: 'Resubmit' }).click()
  await dialog.getByLabel('Its arguments').fill('6')
  await dialog.getByRole('button', { name: 'Submit' }).click()
  await expect(runState(page)).toHaveText('Succeeded')
  await expect(page.locator('.run-header')).toContainText(/attempt 2.*step 6/i)
})
