import { mkdirSync, truncateSync } from 'node:fs'
import { expect, test } from 'vitest'
import { LocalHost } from '../../hosts/local/local-host'
import { picturesOfFolder } from '../../sources/files/picture-files'
import { csv } from '../../testing/jobs'
import { png, writeMlflowRun } from '../../testing/stores'
import { range, Workspace } from '../../testing/workspace'
import { reportedMedia } from '../export/report-media'

const MIB = 1024 ** 2

async function withMedia(workspace, source) {
  const { id } = await workspace.add(workspace.path(source))
  await workspace.ask('runs.read', { runs: [id] })
  return workspace.run(id)
}

test('artifacts without a step stay over the budget, which is said, but not over a report', async () => {
  const workspace = new Workspace()
  const padded = (seed, mebibytes) => Buffer.concat([png(seed)], mebibytes * MIB)
  writeMlflowRun(workspace.path('mlruns/1'), 'abc', {
    'artifacts/large.png': padded(1, 8),
    'artifacts/medium.png': padded(2, 4),
    'artifacts/small.png': padded(3, 1),
  })
  const { id } = await withMedia(workspace, 'mlruns')
  await workspace.ask('media.setBudget', { run: id, bytes: MIB })
  const { media, warnings } = await workspace.run(id)
  expect(media.map(({ count }) => count)).toEqual([1, 1, 1])
  expect(warnings).toEqual([expect.stringContaining('13 MiB, which is over the budget of 1 MiB')])

  const { catalog } = workspace.monitor
  const keys = media.map(({ key }) => key)
  const report = reportedMedia(catalog, [catalog.runs.get(id)], keys)
  expect(report.ofRuns[0].map(({ key }) => key)).toEqual(['medium.png', 'small.png'])
  expect(report.contents).toHaveLength(2)
  expect(report.notes).toEqual([expect.stringContaining('at most 12 MiB of media: large.png.')])
})

test('a picture that is too large is not said to be gone', async () => {
  const workspace = new Workspace()
  workspace.write('run/metrics.csv', csv(0, 2))
  workspace.write('run/samples/1.png', png(1))
  truncateSync(workspace.write('run/samples/2.png', png(2)), 64 * MIB + 1)
  const { warnings } = await withMedia(workspace, 'run')
  expect(warnings).toEqual(['Over the limit of 64 MiB each: 1 of 2 media, of samples.'])
})

test('of too many folders the latest steps are taken, and the run says so', async () => {
  const workspace = new Workspace()
  workspace.write('run/metrics.csv', csv(0, 2))
  for (const step of range(1, 2001))
    mkdirSync(workspace.path(`run/samples/step_${step}`), { recursive: true })
  for (const step of [1, 999, 2001]) workspace.write(`run/samples/step_${step}/a.png`, png(step))
  const { media, warnings } = await withMedia(workspace, 'run')
  expect(media).toMatchObject([{ count: 2, firstStep: 999, lastStep: 2001 }])
  expect(warnings).toEqual([
    'samples/ has too many folders: only the latest 2,000 are searched for pictures.',
  ])
})

test('of too many pictures the latest are taken, and a dataset is passed over in silence', async () => {
  const workspace = new Workspace()
  for (const folder of ['run', 'run/images', 'run/samples'])
    for (const number of range(8, 12)) workspace.write(`${folder}/${number}.png`, '')
  const host = new LocalHost(workspace.home)
  const limits = { folders: 10, pictures: 3 }
  const { pictures, gaps } = await picturesOfFolder(host, workspace.path('run'), limits)
  expect(pictures.map(({ step }) => step)).toEqual([10, 11, 12])
  expect(gaps).toMatchObject([
    { note: 'samples/ has too many pictures: only the latest 3 are taken.' },
  ])
})
