import { utimesSync } from 'node:fs'
import { expect, test } from 'vitest'
import { beginJob, csv, lossOf } from '../../testing/jobs'
import { Workspace } from '../../testing/workspace'

const lastLoss = async (workspace, id) => (await workspace.run(id)).points('loss').at(-1)

test('a job that has ended takes no rows of the next one, however soon that writes', async () => {
  const workspace = new Workspace()
  const first = beginJob(workspace, 'first', { open: ['metrics.csv'] })
  workspace.write('work/metrics.csv', csv(1, 9))
  await first.end()
  workspace.write('work/metrics.csv', csv(1, 4, lossOf(5)))
  await workspace.addAll(workspace.path('work'))
  expect(await lastLoss(workspace, 'first')).toEqual([9, lossOf(1)(9)])
})

test('an added folder takes no rows of a job that is launched in it', async () => {
  const workspace = new Workspace()
  const table = workspace.write('work/metrics.csv', csv(1, 9))
  utimesSync(table, new Date(), new Date(Date.now() - 60_000))
  const { id } = await workspace.add(workspace.path('work'))
  const job = beginJob(workspace, 'job', { open: ['metrics.csv'], startedAt: Date.now() - 1000 })
  workspace.write('work/metrics.csv', csv(1, 4, lossOf(5)))
  workspace.monitor.catalog.database.run('UPDATE runs SET may_regroup = 0')
  await job.end()
  await workspace.addAll(workspace.path('work'))
  expect([await lastLoss(workspace, id), await lastLoss(workspace, 'job')]).toEqual([
    [9, lossOf(1)(9)],
    [4, lossOf(5)(4)],
  ])
})

test('two jobs in one output folder each keep the file that they held open', async () => {
  const workspace = new Workspace()
  const jobs = ['metrics.csv', 'progress.csv'].map((name, at) =>
    beginJob(workspace, `job${at}`, { open: [`out/${name}`], startedAt: Date.now() - 1000 }),
  )
  workspace.write('work/out/metrics.csv', csv(1, 9))
  workspace.write('work/out/progress.csv', csv(1, 20, lossOf(5)))
  for (const job of jobs) await job.end()
  expect([await lastLoss(workspace, 'job0'), await lastLoss(workspace, 'job1')]).toEqual([
    [9, lossOf(1)(9)],
    [20, lossOf(5)(20)],
  ])
})
