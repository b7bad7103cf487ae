// These count work instead of timing it, so they hold on a busy machine.
import { appendFileSync, statSync } from 'node:fs'
import { expect, onTestFinished, test, vi } from 'vitest'
import { resolveMetrics } from '../insight/series/metrics'
import { EarlierPoints } from '../monitor/ingest/earlier-points'
import { range, Workspace } from '../testing/workspace'
import { SeriesStore } from './series'

const line = (step) =>
  `step ${step} loss ${(1 + 1 / step).toFixed(5)} lr 0.001 grad_norm ${(step % 97) / 7}\n`

test('a line of a live log writes under 30 kB, however full the open chunks are', async () => {
  const workspace = new Workspace()
  const path = workspace.write('a.log', '')
  await workspace.add(path)
  appendFileSync(path, range(1, 900).map(line).join(''))
  const { id } = await workspace.add(path)
  workspace.monitor.catalog.database.get('PRAGMA wal_checkpoint(TRUNCATE)')
  for (const step of range(901, 1000)) {
    appendFileSync(path, line(step))
    await workspace.monitor.catchUp(id)
    expect(workspace.monitor.catalog.runs.get(id).summary.step).toBe(step)
  }
  expect(statSync(`${workspace.home.catalog}-wal`).size / 100).toBeLessThan(30_000)
})

test('resolving the attempts of a run takes work in proportion to its series', async () => {
  async function keyReads(width) {
    const workspace = new Workspace()
    const columns = range(1, width)
    const rows = [1, 2, 3, 2, 3, 4, 3, 4, 5].map((step) => [step, ...columns].join())
    const header = ['step', ...columns.map((column) => `layer${column}/loss`)].join()
    const { id } = await workspace.add(
      workspace.write('metrics.csv', [header, ...rows, ''].join('\n')),
    )
    const { catalog } = workspace.monitor
    let reads = 0
    const series = catalog.series.ofRun(id).map((one) => ({
      ...one,
      get key() {
        reads++
        return one.key
      },
    }))
    resolveMetrics(catalog.streams.ofRun(id), series, { facts: {}, series: [] }, () => [])
    return reads
  }
  expect(await keyReads(200)).toBeLessThanOrEqual(4 * (await keyReads(50)))
})

test('a rewritten table opens each stored chunk once, as its rows come by', async () => {
  const workspace = new Workspace()
  const table = (header, extra) =>
    `${header}\n${range(1, 5200)
      .map((step) => `${step},${1 / step}${extra}\n`)
      .join('')}`
  const path = workspace.write('metrics.csv', table('step,loss', ''))
  await workspace.add(path)

  const openedAt = []
  const { chunks } = SeriesStore.prototype
  const { has } = EarlierPoints.prototype
  let step = null
  vi.spyOn(EarlierPoints.prototype, 'has').mockImplementation(function (key, point) {
    step = point.index || point.step
    const answer = has.call(this, key, point)
    step = null
    return answer
  })
  vi.spyOn(SeriesStore.prototype, 'chunks').mockImplementation(function (id) {
    return chunks.call(this, id).map((chunk) => ({
      ...chunk,
      points() {
        if (step !== null) openedAt.push(step)
        return chunk.points()
      },
    }))
  })
  onTestFinished(() => void vi.restoreAllMocks())
  const run = await workspace.add(workspace.write('metrics.csv', table('step,loss,val_loss', ',')))
  expect([run.attempts, run.series[0].count]).toEqual([1, 5200])
  expect(openedAt).toEqual(range(1, 5200, 512))
})
