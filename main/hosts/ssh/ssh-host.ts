import { posix } from 'node:path'
import type { Duplex } from 'node:stream'
import type { HostLoad, Trainer } from '@shared/hosts'
import type { ProcessIdentity } from '../../model/process-identity'
import { hostGpus } from '../gpu/host-gpus'
import type { FileInfo, FolderEntry, Host, Program, ProgramResult } from '../host'
import type { LaunchRequest } from '../run-folder'
import { BULK_BYTES } from './bulk-pacer'
import type { Link } from './link'
import { writePrivately } from './private-files'
import { executeRemotely } from './remote-execute'
import { launchRemotely } from './remote-launch'
import { LoadMeter } from './remote-load'
import { quote, type Reply } from './shell'
import { findTrainers, followPane } from './trainers'

const PATHS_PER_STAT = 200
const MINUTE_MS = 60_000
const ERROR_CODES: Record<number, string> = { 2: 'ENOENT', 13: 'EACCES' }

/** A machine reached over SSH, on which nothing is assumed but a POSIX shell and its usual tools. */
export class SshHost implements Host {
  readonly paths = posix
  private gathering: { paths: Set<string>; infos: Promise<Map<string, FileInfo>> } | null = null
  private readonly loadMeter = new LoadMeter()

  constructor(
    readonly name: string,
    readonly link: Link,
  ) {}

  get sliceBytes(): number {
    return this.link.current?.pacer.sliceBytes ?? BULK_BYTES
  }

  async resolve(path: string): Promise<string> {
    const { home } = (await this.link.session()).about
    const absolute = posix.resolve(home, path.replace(/^~(?=$|\/)/, '.'))
    return (await this.run(`sw_resolve ${quote(absolute)}`, path)).toString().slice(0, -1)
  }

  /** The files that all followers ask about in one turn share one command. */
  async stat(path: string): Promise<FileInfo | null> {
    if (!this.gathering || this.gathering.paths.size >= PATHS_PER_STAT) {
      const paths = new Set<string>()
      const infos = new Promise((resolve) => setImmediate(resolve)).then(() => {
        if (this.gathering?.paths === paths) this.gathering = null
        return this.statAll([...paths])
      })
      this.gathering = { paths, infos }
    }
    this.gathering.paths.add(path)
    return (await this.gathering.infos).get(path) ?? null
  }

  async read(path: string, offset: number, length: number): Promise<Buffer> {
    // Most large reads are of small files, so a cheap stat decides whether the bulk shell is
    // needed.
    const size = length > BULK_BYTES ? ((await this.stat(path))?.size ?? 0) : Infinity
    const isBulk = Math.min(length, size - offset) > BULK_BYTES
    if (length === 0) return Buffer.alloc(0)
    const command = `sw_read ${quote(path)} ${offset + 1} ${length}`
    if (!isBulk) return this.run(command, path)
    const session = await this.link.session()
    return this.outputOf(await session.pacer.read(await session.bulk(), command), path)
  }

  async list(folder: string): Promise<FolderEntry[]> {
    const entries = (await this.run(`sw_list ${quote(folder)}`, folder, true))
      .toString()
      .split('/')
      .slice(0, -1)
    return entries.map((entry) => ({
      name: entry.slice(2),
      isFolder: entry[0] === 'd',
      isLink: entry[1] === 'l',
    }))
  }

  async write(path: string, text: string): Promise<void> {
    await this.run(`printf %s ${quote(text)} >${quote(path)} || (exit 13)`, path)
  }

  async create(path: string, text: string): Promise<boolean> {
    const command = `(set -C && printf %s ${quote(text)} >${quote(path)}) && echo made || [ -e ${quote(path)} ] || (exit 13)`
    return (await this.run(command, path)).length > 0
  }

  async writeFolder(folder: string, files: Record<string, string>): Promise<void> {
    await this.run(`${writePrivately(folder, files)} || (exit 13)`, folder)
  }

  async remove(path: string): Promise<void> {
    await this.run(`rm -f ${quote(path)} || (exit 13)`, path)
  }

  watch(): () => void {
    return () => {}
  }

  async identify(pid: number) {
    const { hostname, boot } = (await this.link.session()).about
    // A trainer in a container may report pid 1, which here is the parent of everything.
    const started =
      Number.isInteger(pid) && pid > 1 ? (await this.run(`sw_started ${pid}`)).toString() : ''
    return started === '' ? null : { pid, started, hostname, boot, startedAt: null }
  }

  async startOf(pid: number): Promise<number | null> {
    const seconds = Number(String(await this.run(`sw_start_time ${pid}; :`)))
    return seconds > 0 ? seconds * 1000 : null
  }

  async writersOfFiles(): Promise<Map<string, number>> {
    const lines = String(await this.run('sw_writers; :', '', true)).split('\n')
    const writers = lines.map((line) => [line.replace(/^\d+ /, ''), parseInt(line)] as const)
    return new Map(writers.filter(([, pid]) => pid > 0).sort((a, b) => b[1] - a[1]))
  }

  async hostname(): Promise<string> {
    return (await this.link.session()).about.hostname
  }

  async isAlive({ pid, started, hostname, boot }: ProcessIdentity): Promise<boolean | null> {
    const { about } = await this.link.session()
    if (hostname !== about.hostname) return null
    const found = boot === about.boot ? await this.identify(pid) : null
    return found !== null && (started === null || found.started === started)
  }

  async signal(process: ProcessIdentity, signal: 'SIGTERM' | 'SIGKILL'): Promise<void> {
    if (await this.isAlive(process))
      await this.run(`sw_signal ${signal.slice(3)} ${process.pid}; :`)
  }

  async launch(request: LaunchRequest): Promise<string> {
    return this.resolve(await launchRemotely(this.name, await this.link.session(), request))
  }

  async execute(program: Program): Promise<ProgramResult> {
    return executeRemotely(this, (await this.link.session()).polling, program)
  }

  async userShell(): Promise<string> {
    return (await this.link.session()).about.shell
  }

  async load(): Promise<HostLoad> {
    const reading = () => this.run('sw_gpu_reading "$(sw_gpu_folder "$sw_folder")"; :').then(String)
    const [load, gpus] = await Promise.all([this.run('sw_load; :'), hostGpus(reading)])
    return { ...this.loadMeter.read(load.toString()), ...gpus }
  }

  async dataFolder(): Promise<string> {
    return (await this.link.session()).about.folder
  }

  async findTrainers(): Promise<Trainer[]> {
    return findTrainers(await (await this.link.session()).bulk())
  }

  async followPane(pane: string): Promise<string> {
    return followPane((await this.link.session()).polling, pane)
  }

  async forward(host: string, port: number): Promise<Duplex> {
    return (await this.link.session()).transport.forward(host, port)
  }

  private async run(command: string, path = '', isBulk = false): Promise<Buffer> {
    const session = await this.link.session()
    const shell = isBulk ? await session.bulk() : session.polling
    return this.outputOf(await shell.run(command), path)
  }

  private outputOf({ status, output }: Reply, path: string): Buffer {
    if (status === 0) return output
    throw Object.assign(
      new Error(`${this.name} could not do that with ${path} (status ${status})`),
      { code: ERROR_CODES[status] },
    )
  }

  private async statAll(paths: string[]): Promise<Map<string, FileInfo>> {
    const { polling, clock } = await this.link.session()
    const end = polling.marker.slice(1, -1)
    const output = await clock.compareAndRun(`sw_stat ${end} ${paths.map(quote).join(' ')}`)
    // In whole minutes, so that a file's time is the same on the next connection.
    const correction = Math.round(clock.aheadMs / MINUTE_MS) * MINUTE_MS
    const timeOf = (seconds = '') =>
      Math.round(Number(seconds.replace(',', '.')) * 1000) - correction

    const infos = new Map<string, FileInfo>()
    for (const record of output.toString().split(`${end}\n`)) {
      const [, kind, size, modified, created, inode, path] =
        /^([-d])\S+ (\d+) (\S+) (\S+) (\d+) (.*)$/s.exec(record) ?? []
      if (!path) continue
      const createdAt = Number(created) > 0 ? timeOf(created) : null
      infos.set(path, {
        isFolder: kind === 'd',
        size: Number(size),
        modifiedAt: timeOf(modified),
        createdAt,
        inode: inode!,
      })
    }
    return infos
  }
}
