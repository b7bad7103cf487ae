import { mkdtempSync, rmSync, utimesSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { homeAt } from '../../hosts/local/home'
import { LocalHost } from '../../hosts/local/local-host'
import { RemoteSearches } from './remote-searches'

test('a still folder is searched rarely, and at once when it gains a file', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'stepwatch-searches-'))
  vi.useFakeTimers({ toFake: ['Date', 'performance'] })
  onTestFinished(() => {
    vi.useRealTimers()
    rmSync(folder, { recursive: true })
  })
  const [host, searches] = [new LocalHost(homeAt(folder)), new RemoteSearches()]
  // A remote host's paths have no backslashes.
  const pattern = join(folder, '*.log').replaceAll('\\', '/')
  const search = vi.fn(async () => [])
  const searchesDuring = async (seconds) => {
    search.mockClear()
    for (let passed = 0; passed < seconds; passed += 12) {
      await searches.searchIfDue(host, pattern, search)
      vi.advanceTimersByTime(12_000)
    }
    return search.mock.calls.length
  }

  expect(await searchesDuring(60)).toBe(5)
  utimesSync(folder, 1000, 1000)
  expect(await searchesDuring(480)).toBe(2)
  writeFileSync(join(folder, 'new.log'), '')
  expect(await searchesDuring(12)).toBe(1)
})
