import { apiOf } from '../support/api'
import { silentTrainer } from '../support/jobs'
import { test } from '../support/slurm-cluster'
import { connectBox } from '../support/ssh-server'
import { expect, untilFile } from '../support/stepwatch'

test('a job alone on its node gets its event file, and so does each of two that share it', async ({
  stepwatch,
  box,
  slurm,
}) => {
  test.setTimeout(120_000)
  await connectBox(stepwatch, box, 'builtin')
  const ask = apiOf((await stepwatch.serve()).url)
  const submit = (count) =>
    slurm.submit(box.write(`train-${count}.sh`, `#!/bin/sh\n${silentTrainer(stepwatch, count)}\n`))
  const counts = async () => {
    await ask('jobs.watch', { scheduler: 'box' })
    return (await ask('runs.list')).runs.map(({ headline }) => headline[0]?.count).sort()
  }
  // The node also serves another cluster, whose job has the same number.
  const stranger = `exec >other.log; seq -f 'step %g loss 1' 20; ${untilFile('remote/go')}`
  stepwatch.launch('sh', ['-c', stranger], {
    env: { SLURM_JOB_ID: '1', SLURM_CLUSTER_NAME: 'other' },
  })
  expect(submit(5)).toBe('1')
  await expect.poll(counts, { timeout: 30_000 }).toEqual([5])
  submit(7)
  await expect.poll(counts, { timeout: 60_000 }).toEqual([5, 7])
  box.write('go', '')
})
