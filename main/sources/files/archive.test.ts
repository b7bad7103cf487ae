import { readdirSync, readFileSync, statSync } from 'node:fs'
import { zipSync } from 'fflate'
import { expect, test, vi } from 'vitest'
import { HostUnreachable } from '../../hosts/host'
import { LocalHost } from '../../hosts/local/local-host'
import { stepLines, Workspace } from '../../testing/workspace'
import { unpackArchive } from './archive'

const MIB = 1024 ** 2
const LOG = stepLines(1, 100_000)

function setUp() {
  const workspace = new Workspace()
  const files = { 'model.pt': Buffer.alloc(20 * MIB), 'train.log': Buffer.from(LOG) }
  const path = workspace.write('run.zip', zipSync(files, { level: 0 }))
  const host = new LocalHost(workspace.home)
  const target = workspace.path('target')
  const unpack = (options = {}) => unpackArchive(host, path, statSync(path).size, target, options)
  return { workspace, host, target, unpack }
}

test('a zip is read in blocks, and its weights are skipped', async () => {
  const { workspace, host, target, unpack } = setUp()
  const read = vi.spyOn(host, 'read')
  await unpack()
  expect(readdirSync(target)).toEqual(['train.log'])
  expect(readFileSync(workspace.path('target/train.log'), 'utf8') === LOG).toBe(true)
  expect(Math.max(...read.mock.calls.map(([, , length]) => length))).toBe(MIB)
  expect(read.mock.calls.length).toBeLessThan(LOG.length / MIB + 4)
})

test('a stopped unpacking leaves no file', async () => {
  const { target, unpack } = setUp()
  const stop = new AbortController()
  const onUnpacking = () => stop.abort(new Error('Stopped.'))
  await expect(unpack({ signal: stop.signal, onUnpacking })).rejects.toThrow(/^Stopped\.$/)
  expect(readdirSync(target)).toEqual([])
})

test('a lost connection is not blamed on the zip', async () => {
  const { host, unpack } = setUp()
  vi.spyOn(host, 'read').mockRejectedValue(new HostUnreachable('box has stopped answering.'))
  await expect(unpack()).rejects.toThrow('box has stopped answering')
})
