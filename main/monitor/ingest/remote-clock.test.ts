import { spawn } from 'node:child_process'
import { appendFileSync } from 'node:fs'
import { Duplex } from 'node:stream'
import { beforeEach, describe, expect, test, vi } from 'vitest'
import { stepLines, Workspace } from '../../testing/workspace'

const DAY_MS = 24 * 3_600_000

// The host is a real shell on this machine, which keeps the true time when ours is set.
vi.mock('../../hosts/ssh/connect', () => ({
  async connect() {
    const openShell = async () => {
      const { stdin, stdout } = spawn('sh', { stdio: ['pipe', 'pipe', 'ignore'] })
      return Duplex.from({ readable: stdout, writable: stdin })
    }
    return { transport: { kind: 'builtin', openShell, close() {} }, silenceMs: 15_000 }
  },
}))

describe.skipIf(process.platform === 'win32')("after a jump of this machine's clock", () => {
  beforeEach(() => {
    // No heartbeat comes, so the files are always looked at first.
    vi.useFakeTimers({ toFake: ['Date', 'setInterval', 'clearInterval'] })
    return () => vi.useRealTimers()
  })

  async function remoteLog() {
    const workspace = new Workspace()
    const path = workspace.write('train.log', stepLines(1, 5))
    const [{ id }] = await workspace.ask('runs.add', { source: `box:${path}` })
    await workspace.monitor.catchUp(id)
    appendFileSync(path, stepLines(6, 6))
    return { workspace, id }
  }

  test.each([DAY_MS, -DAY_MS])('of %d ms, a growing remote log is running', async (jumpMs) => {
    const { workspace, id } = await remoteLog()
    vi.setSystemTime(Date.now() + jumpMs)
    await workspace.monitor.catchUp(id)
    const { state, step, updatedAt } = await workspace.run(id)
    expect({ state, step }).toEqual({ state: 'running', step: 6 })
    // A dormant log that seems a day old would next be looked at in a minute.
    expect(workspace.monitor.catalog.runs.dormant()).toEqual([])
    expect(Math.abs(updatedAt - Date.now())).toBeLessThan(60_000)
  })

  test('while a reply is on its way, the clocks are compared again', async () => {
    const { workspace } = await remoteLog()
    const { clock } = workspace.monitor.parts.hosts.linkOf('box').current
    const reply = clock.compareAndRun('echo hello')
    vi.setSystemTime(Date.now() + DAY_MS)
    expect(String(await reply)).toBe('hello\n')
    expect(Math.abs(clock.aheadMs + DAY_MS)).toBeLessThan(60_000)
  })
})
