import { appendFileSync } from 'node:fs'
import { gunzipSync } from 'node:zlib'
import { expect, test, vi } from 'vitest'
import { stepLines, Workspace } from '../../testing/workspace'
import { openExport } from './open-export'

/** The page's own script is there only after a build, so any file stands in for it. */
vi.mock('../../hosts/local/installation', async (original) => ({
  ...(await original()),
  installed: () => 'LICENSE',
}))

async function withReportOfTwo() {
  const workspace = new Workspace()
  const ids = []
  for (const name of ['a.log', 'b.log'])
    ids.push((await workspace.add(workspace.write(name, stepLines(1, 20)))).id)
  return { workspace, ids, job: openExport(workspace.monitor.catalog, ids, 'html') }
}

function dataOf(pieces) {
  const [, packed] = /octet-stream">([^<]*)/.exec(Buffer.concat([...pieces]).toString())
  return JSON.parse(gunzipSync(Buffer.from(packed, 'base64')))
}

test('a report pauses after each run, the comparison and each curve, with a rising share', async () => {
  const { job } = await withReportOfTwo()
  const shares = [job.share()]
  while (!job.pieces.next().done) shares.push(job.share())
  expect(shares.map((share) => Number(share.toFixed(3)))).toEqual([
    0, 0.15, 0.3, 0.4, 0.675, 0.95, 1,
  ])
})

test('a run that grows during a report is drawn whole', async () => {
  const { workspace, job } = await withReportOfTwo()
  job.pieces.next()
  appendFileSync(workspace.path('a.log'), stepLines(21, 30))
  await workspace.add(workspace.path('a.log'))
  expect(dataOf(job.pieces).curves.map(({ traces }) => traces[0].x.length)).toEqual([30, 20])
})

test('a run that is removed during a report fails it', async () => {
  const { workspace, ids, job } = await withReportOfTwo()
  job.pieces.next()
  workspace.ask('runs.remove', { run: ids[1] })
  expect(() => [...job.pieces]).toThrow('removed or read anew')
})
