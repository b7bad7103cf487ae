// A private copy of a database that cannot be opened where it lies. Of one on another host, only the
// blocks that have changed cross the link.
import { existsSync, rmSync } from 'node:fs'
import { copyFile, open } from 'node:fs/promises'
import { join } from 'node:path'
import pLimit from 'p-limit'
import { codeOf } from '@shared/errors'
import { LOCAL } from '@shared/model'
import { temporaryFolder } from '../../catalog/drafts'
import { unlessUnreachable, type Host } from '../../hosts/host'
import snapshot from './snapshot.sh?raw'

const LEAST_BLOCK_BYTES = 16 * 1024
const MOST_BLOCKS = 2048
const BLOCKS_AT_ONCE = 8
const LOCAL_TRIES = 20
const SNAPSHOT_TIMEOUT_MS = 300_000
const NEVER_STILL = 'it was being written at every try to copy it'

const folders = new Set<string>()
process.once('exit', () =>
  folders.forEach((folder) => rmSync(folder, { recursive: true, force: true })),
)

/** Differs after any commit, even one within the same second. With `withoutWalEnd`, only once the WAL is restarted. */
export async function versionOf(host: Host, path: string, withoutWalEnd = false): Promise<string> {
  const start = (file: string) => host.read(file, 0, 32).catch(unlessUnreachable(null))
  const [info, head, wal, walHead] = await Promise.all([
    host.stat(path),
    start(path),
    withoutWalEnd ? null : host.stat(`${path}-wal`),
    start(`${path}-wal`),
  ])
  return JSON.stringify([info, head?.toString('hex'), wal, walHead?.toString('hex')])
}

export class Mirror {
  readonly path: string
  private readonly folder = temporaryFolder('store')
  /** By name, the checksum and size of each block that the copy has. */
  private blocks = new Map<string, string>()
  private blockBytes = 0

  constructor(
    private readonly host: Host,
    private readonly original: string,
  ) {
    folders.add(this.folder)
    this.path = join(this.folder, 'db')
  }

  /** No connection to the copy may be open. */
  async update(): Promise<void> {
    rmSync(`${this.path}-shm`, { force: true })
    await (this.host.name === LOCAL ? this.copyHere() : this.fetchChanges())
  }

  remove(): void {
    folders.delete(this.folder)
    rmSync(this.folder, { recursive: true, force: true })
  }

  private async copyHere(): Promise<void> {
    const { host, original, path } = this
    for (let tries = 0; tries < LOCAL_TRIES; tries++) {
      const before = await versionOf(host, original, true)
      rmSync(`${path}-wal`, { force: true })
      await copyFile(original, path)
      await copyFile(`${original}-wal`, `${path}-wal`).catch((error: unknown) => {
        if (codeOf(error) === 'ENOSPC') throw error
      })
      if ((await versionOf(host, original, true)) === before) return
    }
    throw new Error(NEVER_STILL)
  }

  private async fetchChanges(): Promise<void> {
    const { host, original } = this
    const size = (await host.stat(original))?.size ?? 0
    // Only a database that has outgrown its blocks by far is fetched whole again.
    if (size >= this.blockBytes * MOST_BLOCKS * 4) {
      this.blockBytes = Math.max(LEAST_BLOCK_BYTES, 2 ** Math.ceil(Math.log2(size / MOST_BLOCKS)))
      this.blocks.clear()
    }
    const run = (name: string, words: string[]) =>
      host.execute({
        name,
        words,
        env: { LC_ALL: 'C' },
        unsetPrefixes: [],
        timeoutMs: SNAPSHOT_TIMEOUT_MS,
      })
    const { status, stdout, stderr } = await run('sh', [
      '-c',
      snapshot,
      'sh',
      original,
      String(this.blockBytes),
    ])
    if (status !== 0) throw new Error(stderr.trim().split('\n').at(-1) || NEVER_STILL)
    const [folder, ...lines] = stdout.trim().split('\n')
    const blocks = lines.map((line) => {
      const [checksum, length, name] = line.split(' ')
      return { name: name!, length: Number(length), signature: `${checksum} ${length}` }
    })
    const known = this.blocks
    this.blocks = new Map()
    try {
      for (const [prefix, target] of [
        ['db.', this.path],
        ['wal.', `${this.path}-wal`],
      ] as const)
        await this.patch(
          target,
          folder!,
          blocks.filter(({ name }) => name.startsWith(prefix)),
          known,
        )
    } finally {
      await run('rm', ['-rf', '--', folder!]).catch(() => {})
    }
    this.blocks = new Map(blocks.map(({ name, signature }) => [name, signature]))
  }

  private async patch(
    target: string,
    folder: string,
    blocks: { name: string; length: number; signature: string }[],
    known: Map<string, string>,
  ): Promise<void> {
    const file = await open(target, existsSync(target) ? 'r+' : 'w', 0o600)
    try {
      const limit = pLimit(BLOCKS_AT_ONCE)
      const copy = async ({ name, length, signature }: (typeof blocks)[number], index: number) => {
        if (known.get(name) === signature) return
        const bytes = await this.host.read(`${folder}/${name}`, 0, length)
        await file.write(bytes, 0, length, index * this.blockBytes)
      }
      await Promise.all(blocks.map((block, index) => limit(copy, block, index)))
      await file.truncate(blocks.reduce((sum, { length }) => sum + length, 0))
    } finally {
      await file.close()
    }
  }
}
