import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { apiOf } from '../support/api'
import { lastSamples, withGpus } from '../support/gpus'
import { test as base } from '../support/slurm-cluster'
import { connectBox } from '../support/ssh-server'
import { expect, untilFile } from '../support/stepwatch'

const test = withGpus(base)

test('an open Stepwatch samples a job through one step, and takes no for an answer', async ({
  stepwatch,
  box,
  slurm,
  gpus,
}) => {
  await connectBox(stepwatch, box, 'builtin')
  box.write('.profile', `export PATH=${gpus.path} TMPDIR=${stepwatch.folder}\n`, { flag: 'a' })
  const sampled = slurm.submit(
    '-J',
    'sampled',
    '--gres=gpu:1',
    '--array=5',
    '--wrap',
    gpus.trainer(1),
  )
  // The cluster allows one step for each job.
  const refused = slurm.submit(
    '-J',
    'refused',
    '--gres=gpu:1',
    '--wrap',
    `srun touch used; ${untilFile('go')}`,
  )
  const plain = slurm.submit('-J', 'plain', '--wrap', untilFile('go'))
  await expect.poll(() => Object.values(slurm.states())).toEqual(Array(3).fill('RUNNING'))
  await expect.poll(() => existsSync(join(box.home, 'used'))).toBe(true)
  const ids = []
  for (const job of [sampled, refused, plain])
    ids.push((await stepwatch.json('add', `slurm:box/${job}`))[0].id)
  const folder = join(box.home, '.stepwatch/jobs')
  expect(existsSync(folder)).toBe(false)

  const ask = apiOf((await stepwatch.serve()).url)
  const run = (index) => ask('runs.get', { run: ids[index] })
  await expect
    .poll(async () => lastSamples(await run(0)))
    .toMatchObject({
      'gpu/1/busy': 100,
      'system/memory': expect.any(Number),
      'system/disk_free': expect.any(Number),
    })
  expect(lastSamples(await run(0))).not.toHaveProperty(['gpu/0/busy'])
  await expect.poll(async () => (await run(1)).gpuNote).toMatch(/site forbids.*Step limit/)
  expect(readdirSync(folder)).toHaveLength(2)
  expect(slurm.run('squeue', '-h', '--steps', '-o%j').match(/stepwatch/g)).toHaveLength(1)

  box.write('go', '')
  await expect.poll(() => Object.values(slurm.states())).toEqual(Array(3).fill('COMPLETED'))
  await expect.poll(() => gpus.samplers()).toEqual([])
  await expect.poll(() => readdirSync(folder, { recursive: true }).join()).not.toContain('lock')
})

test('with --gpus-per-task, one sampler sees the GPUs of all tasks', async ({
  stepwatch,
  box,
  slurm,
  gpus,
}) => {
  await connectBox(stepwatch, box, 'builtin')
  box.write('.profile', `export PATH=${gpus.path} TMPDIR=${stepwatch.folder}\n`, { flag: 'a' })
  // A site may confine a step to the devices that Slurm names to it. The step's script runs df.
  const devices = stepwatch.path('devices')
  stepwatch.write('driver/df', `#!/bin/sh\necho $CUDA_VISIBLE_DEVICES >>${devices}\n`, {
    mode: 0o755,
  })
  const job = slurm.submit('--ntasks=2', '--gpus-per-task=1', '--wrap', gpus.trainer(1))
  await expect.poll(() => slurm.states()[job]).toBe('RUNNING')
  const [{ id }] = await stepwatch.json('add', `slurm:box/${job}`)

  const ask = apiOf((await stepwatch.serve()).url)
  const samples = async () => lastSamples(await ask('runs.get', { run: id }))
  await expect.poll(samples).toMatchObject({ 'gpu/1/busy': 100 })
  await expect.poll(() => existsSync(devices) && readFileSync(devices, 'utf8')).toMatch(/^0,1$/m)
  expect(gpus.samplers().filter((folder) => folder.includes('stepwatch-gpu.'))).toHaveLength(1)
  box.write('go', '')
  await expect.poll(() => slurm.states()[job]).toBe('COMPLETED')
})
