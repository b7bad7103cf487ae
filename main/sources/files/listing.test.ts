import { utimesSync } from 'node:fs'
import { expect, onTestFinished, test, vi } from 'vitest'
import { LocalHost } from '../../hosts/local/local-host'
import { NOTHING_OBSERVED } from '../../model/run'
import { range, stepLines, Workspace } from '../../testing/workspace'
import { FileSource } from './file-source'
import { findRuns } from './find-runs'

/** A log beside many images, in a folder that last changed an hour ago. */
function setUp() {
  const workspace = new Workspace()
  for (const index of range(1, 300)) workspace.write(`out/${index}.png`, '')
  const log = workspace.write('out/first.log', stepLines(1, 5))
  const folder = workspace.path('out')
  const anHourAgo = new Date(Date.now() - 3_600_000)
  const resetTime = () => utimesSync(folder, anHourAgo, anHourAgo)
  resetTime()
  vi.useFakeTimers({ toFake: ['performance'] })
  onTestFinished(() => void vi.useRealTimers())

  const host = new LocalHost(workspace.home)
  const list = vi.spyOn(host, 'list')
  const names = async () => (await findRuns(host, folder)).map(({ name }) => name)
  const source = new FileSource(host, { kind: 'file', host: host.name, path: log })
  return { workspace, host, list, names, source, resetTime }
}

test('an unchanged large folder is listed once for its log and its rescans', async () => {
  const { list, names, source } = setUp()
  for (const _ of range(1, 10)) {
    expect((await source.look([], NOTHING_OBSERVED)).streams).toHaveLength(1)
    expect(await names()).toEqual(['first'])
    vi.advanceTimersByTime(3000)
  }
  expect(list).toHaveBeenCalledTimes(1)
})

test('a new log in a large folder is found at once', async () => {
  const { workspace, names } = setUp()
  await names()
  workspace.write('out/second.log', stepLines(1, 5))
  expect(await names()).toEqual(['first', 'second'])
})

test('where folder times never change, a new log is found within a minute', async () => {
  const { workspace, names, resetTime } = setUp()
  await names()
  workspace.write('out/second.log', stepLines(1, 5))
  resetTime()
  vi.advanceTimersByTime(60_000)
  expect(await names()).toEqual(['first', 'second'])
})

test('a folder that is slow to list and keeps changing is listed rarely', async () => {
  const { workspace, host, list, source } = setUp()
  list.mockImplementation((folder) => {
    vi.advanceTimersByTime(500)
    return LocalHost.prototype.list.call(host, folder)
  })
  for (const second of range(1, 40)) {
    workspace.write(`out/sample-${second}.png`, '')
    await source.look([], NOTHING_OBSERVED)
    vi.advanceTimersByTime(1000)
  }
  expect(list).toHaveBeenCalledTimes(2)
})
