import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { parseReading } from '../../formats/system/gpu-reading'
import { readInTurns } from './shared-reading'

// The stand-in for the driver is a shell script.
test.skipIf(process.platform === 'win32')(
  'fifty readers without a sampler share one question to the driver',
  async () => {
    const folder = mkdtempSync(join(tmpdir(), 'stepwatch-turns-'))
    onTestFinished(() => {
      vi.unstubAllEnvs()
      rmSync(folder, { recursive: true })
    })
    const complaint = 'Failed to initialize NVML: Driver/library version mismatch'
    const script = `#!/bin/sh\nprintf x >>${folder}/calls\nprintf '${complaint}\\r\\n'\nexit 18`
    writeFileSync(join(folder, 'nvidia-smi'), script, { mode: 0o755 })
    vi.stubEnv('PATH', folder)

    await Promise.all(Array.from({ length: 50 }, () => readInTurns(folder)))
    await expect.poll(() => existsSync(join(folder, 'latest')), { timeout: 10_000 }).toBe(true)
    expect(readFileSync(join(folder, 'calls'), 'utf8')).toBe('x')
    expect(parseReading(await readInTurns(folder))).toMatchObject({ status: '18', complaint })
  },
)
