import { watch } from 'node:fs'
import { mkdir, open, readdir, realpath, rm, stat, writeFile } from 'node:fs/promises'
import { homedir, hostname } from 'node:os'
import paths from 'node:path'
import { codeOf } from '@shared/errors'
import { LOCAL } from '@shared/model'
import type { ProcessIdentity } from '../../model/process-identity'
import { borrowBuffer } from '../../model/spare-buffers'
import type { FileInfo, FolderEntry, Host, Program, ProgramResult } from '../host'
import type { LaunchRequest } from '../run-folder'
import type { Home } from './home'
import { writersOfFiles } from './open-files'
import { identify, isAlive, send, signalTree } from './processes'

const SMALL_READ_BYTES = 16 * 1024

export class LocalHost implements Host {
  readonly name = LOCAL
  readonly paths = paths

  constructor(private readonly home: Home) {}

  resolve(path: string): Promise<string> {
    return realpath(path.replace(/^~(?=$|[\\/])/, () => homedir()))
  }

  async stat(path: string): Promise<FileInfo | null> {
    try {
      const info = await stat(path)
      if (!info.isFile() && !info.isDirectory()) return null
      // A file system that keeps no birth time reports 0.
      const knowsBirth = info.birthtimeMs > 0
      return {
        isFolder: info.isDirectory(),
        size: info.size,
        modifiedAt: Math.round(info.mtimeMs),
        createdAt: knowsBirth ? Math.round(info.birthtimeMs) : null,
        inode: String(info.ino),
      }
    } catch (error) {
      if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return null
      throw error
    }
  }

  async read(path: string, offset: number, length: number): Promise<Buffer> {
    const file = await open(path)
    try {
      // A store has thousands of tiny files, for which asking the size costs as much as reading.
      if (length <= SMALL_READ_BYTES) {
        const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(length), 0, length, offset)
        return buffer.subarray(0, bytesRead)
      }
      const bytes = borrowBuffer(Math.max(0, Math.min(length, (await file.stat()).size - offset)))
      let filled = 0
      for (let count = 1; count > 0 && filled < bytes.length; filled += count) {
        count = (await file.read(bytes, filled, bytes.length - filled, offset + filled)).bytesRead
      }
      return bytes.subarray(0, filled)
    } finally {
      await file.close()
    }
  }

  async list(folder: string): Promise<FolderEntry[]> {
    const entries: FolderEntry[] = []
    for (const entry of await readdir(folder, { withFileTypes: true })) {
      const isLink = entry.isSymbolicLink()
      const target = isLink
        ? await this.stat(paths.join(folder, entry.name)).catch(() => null)
        : null
      if (target || entry.isFile() || entry.isDirectory()) {
        entries.push({
          name: entry.name,
          isFolder: target?.isFolder ?? entry.isDirectory(),
          isLink,
        })
      }
    }
    return entries
  }

  write(path: string, text: string): Promise<void> {
    return writeFile(path, text)
  }

  async create(path: string, text: string): Promise<boolean> {
    try {
      await writeFile(path, text, { flag: 'wx' })
      return true
    } catch (error) {
      if (codeOf(error) === 'EEXIST') return false
      throw error
    }
  }

  async writeFolder(folder: string, files: Record<string, string>): Promise<void> {
    for (const [name, text] of Object.entries(files)) {
      const path = paths.join(folder, name)
      await mkdir(paths.dirname(path), { recursive: true, mode: 0o700 })
      await writeFile(path, text, { mode: 0o600 })
    }
  }

  remove(path: string): Promise<void> {
    return rm(path, { force: true })
  }

  /** If the watch fails, polling still sees the changes, so errors are ignored. */
  watch(path: string, onChange: (file: string | null) => void): () => void {
    try {
      const watcher = watch(path, { persistent: false }, (_event, file) => onChange(file)).on(
        'error',
        () => watcher.close(),
      )
      return () => watcher.close()
    } catch {
      return () => {}
    }
  }

  async identify(pid: number) {
    return identify(pid)
  }

  async startOf(pid: number): Promise<number | null> {
    return identify(pid)?.startedAt ?? null
  }

  async writersOfFiles(): Promise<Map<string, number>> {
    return writersOfFiles()
  }

  async hostname(): Promise<string> {
    return hostname()
  }

  async isAlive(process: ProcessIdentity): Promise<boolean | null> {
    return isAlive(process)
  }

  async signal(process: ProcessIdentity, signal: NodeJS.Signals): Promise<void> {
    if (isAlive(process)) await signalTree([process.pid], signal)
  }

  async resume(identity: ProcessIdentity): Promise<void> {
    if (process.platform !== 'win32' && isAlive(identity)) send(identity.pid, 'SIGCONT')
  }

  async execute(program: Program): Promise<ProgramResult> {
    return (await import('./execute')).executeLocally(program)
  }

  async userShell(): Promise<string> {
    return process.platform === 'win32' ? 'powershell' : process.env.SHELL || '/bin/sh'
  }

  async load() {
    return (await import('./local-load')).localLoad(this.home)
  }

  async dataFolder(): Promise<string> {
    return this.home.folder
  }

  async launch(request: LaunchRequest): Promise<string> {
    const { launchDetached } = await import('./launch')
    return launchDetached(request, this.home)
  }
}
