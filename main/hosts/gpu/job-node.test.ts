import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { expect, onTestFinished, test } from 'vitest'
import { JOB_NODE_SCRIPT } from './scripts'

test.runIf(process.platform === 'linux')(
  "a job's processes are those with its number that name no other cluster",
  async () => {
    const job = `9000${process.pid}`
    async function start(SLURM_CLUSTER_NAME) {
      const env = { PATH: process.env.PATH, SLURM_JOB_ID: job, SLURM_CLUSTER_NAME }
      const child = spawn('cat', { env })
      onTestFinished(() => child.kill())
      await once(child, 'spawn')
      return child.pid
    }
    const [own, joined, stranger] = await Promise.all(['east', undefined, 'east2'].map(start))
    const sampled = (cluster) => {
      const words = ['-c', JOB_NODE_SCRIPT, 'sh', job, '1', '', cluster]
      const { stdout } = spawnSync('sh', words, { input: '\n', encoding: 'utf8' })
      return new Set([...stdout.matchAll(/^pid (\d+)$/gm)].map(([, pid]) => Number(pid)))
    }
    expect(sampled('east')).toEqual(new Set([own, joined]))
    expect(sampled('')).toEqual(new Set([own, joined, stranger]))
  },
)
