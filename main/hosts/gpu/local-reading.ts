// This machine's latest GPU reading, which all its runs and viewers share.
import { randomBytes } from 'node:crypto'
import { existsSync } from 'node:fs'
import { mkdir, readFile, readlink, rename, writeFile } from 'node:fs/promises'
import { hostname } from 'node:os'
import { delimiter, join } from 'node:path'
import { usersEnvironment } from '../local/installation'
import { identify } from '../local/processes'
import { spawnClean } from '../local/spawn-clean'
import { SAMPLER_SCRIPT } from './scripts'
import { readInTurns } from './shared-reading'

const IS_WINDOWS = process.platform === 'win32'
const WSL_PROGRAMS = '/usr/lib/wsl/lib'

async function isLocked(folder: string): Promise<boolean> {
  const [pid, ...started] = (await readlink(join(folder, 'lock')).catch(() => '')).split(' ')
  return identify(Number(pid))?.started === started.join(' ')
}

async function startSampler(folder: string, path: string[]): Promise<void> {
  const script = join(folder, 'sampler.sh')
  const draft = join(folder, `sampler.${randomBytes(4).toString('hex')}`)
  await writeFile(draft, SAMPLER_SCRIPT)
  await rename(draft, script)
  // The sampler is shared by all runs, so it inherits neither this run's session nor its
  // environment.
  spawnClean('/bin/sh', [script, folder], {
    env: { PATH: path.join(delimiter), LD_LIBRARY_PATH: usersEnvironment().LD_LIBRARY_PATH },
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore'],
  })
    .on('error', () => {})
    .unref()
}

/** The counterpart of `sw_gpu_reading`: it never waits for the driver, and is empty before the first reading. */
export async function localGpuReading(home: string): Promise<string> {
  const { PATH = '', SLURM_JOB_ID } = process.env
  const path = [...PATH.split(delimiter), WSL_PROGRAMS]
  const program = IS_WINDOWS ? 'nvidia-smi.exe' : 'nvidia-smi'
  if (!path.some((entry) => existsSync(join(entry, program)))) return 'status 127'

  const folder = join(home, 'gpu', hostname() + (SLURM_JOB_ID ? `-${SLURM_JOB_ID}` : ''))
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 })
    if (IS_WINDOWS) return await readInTurns(folder)
    await writeFile(join(folder, 'wanted'), '')
    if (await isLocked(folder))
      return await readFile(join(folder, 'latest'), 'utf8').catch(() => '')
    await startSampler(folder, path)
    return ''
  } catch {
    return 'status unwritable'
  }
}
