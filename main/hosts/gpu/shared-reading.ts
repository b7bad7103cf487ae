// GPU readings without a POSIX shell, and so without a sampler: the first process that finds the
// shared reading stale takes a new one, under a lock.
import { spawn } from 'node:child_process'
import { readFile, rename, rm, stat, utimes, writeFile } from 'node:fs/promises'
import type { Socket } from 'node:net'
import { join } from 'node:path'
import { APP_QUERY, CSV_FORMAT, GPU_QUERY, HUNG_STATUS } from '../../formats/system/gpu-reading'

const GAP_MS = 2000
const TIMEOUT_MS = 10_000
/** A lock that is not renewed for so long has lost its holder. A reading so old is not shown. */
const STALE_MS = 15_000

const ageOf = async (path: string) =>
  Date.now() - ((await stat(path).catch(() => null))?.mtimeMs ?? 0)

async function publish(folder: string, status: number, lines: string[]): Promise<void> {
  const draft = join(folder, 'latest.new')
  await writeFile(draft, [`time ${Date.now()}`, `status ${status}`, ...lines].join('\n'))
  await rename(draft, join(folder, 'latest'))
}

/**
 * Runs nvidia-smi. Resolves only when it has exited, and renews the lock meanwhile. It does not
 * keep this process alive.
 */
function ask(folder: string, query: string, tag: string) {
  return new Promise<{ status: number; lines: string[] }>((resolve) => {
    const child = spawn('nvidia-smi', [query, CSV_FORMAT], {
      stdio: ['ignore', 'pipe', 'ignore'],
      windowsHide: true,
    })
    const watchdog = setInterval(() => {
      child.kill('SIGKILL')
      utimes(join(folder, 'lock'), new Date(), new Date()).catch(() => {})
      publish(folder, HUNG_STATUS, []).catch(() => {})
    }, TIMEOUT_MS)
    let output = ''
    child.stdout.setEncoding('utf8').on('data', (text: string) => (output += text))
    child.on('error', () => {})
    child.on('close', (status) => {
      clearInterval(watchdog)
      const lines = output.split(/\r?\n/).filter(Boolean)
      resolve({ status: status ?? HUNG_STATUS, lines: lines.map((line) => `${tag} ${line}`) })
    })
    for (const handle of [watchdog, child, child.stdout as Socket]) handle.unref()
  })
}

async function takeTurn(folder: string): Promise<void> {
  const lock = join(folder, 'lock')
  const lockAge = await stat(lock).then(
    ({ mtimeMs }) => Date.now() - mtimeMs,
    () => 0,
  )
  if (lockAge > STALE_MS) await rm(lock)
  await writeFile(lock, '', { flag: 'wx' })
  try {
    if ((await ageOf(join(folder, 'latest'))) < GAP_MS) return
    const gpus = await ask(folder, GPU_QUERY, 'gpu')
    const apps = gpus.status === 0 ? (await ask(folder, APP_QUERY, 'app')).lines : []
    await publish(folder, gpus.status, [...gpus.lines, ...apps])
  } finally {
    await rm(lock, { force: true })
  }
}

export async function readInTurns(folder: string): Promise<string> {
  const latest = join(folder, 'latest')
  const age = await ageOf(latest)
  // This fails while another process holds the lock.
  if (age >= GAP_MS) takeTurn(folder).catch(() => {})
  return age < STALE_MS ? readFile(latest, 'utf8').catch(() => '') : ''
}
