import type { PlatformPath } from 'node:path'
import type { HostLoad } from '@shared/hosts'
import type { ProcessIdentity } from '../model/process-identity'
import type { LaunchRequest } from './run-folder'

export interface FileInfo {
  isFolder: boolean
  size: number
  modifiedAt: number
  /** Null where the file system does not tell. */
  createdAt: number | null
  inode: string
}

export interface FolderEntry {
  name: string
  isFolder: boolean
  isLink: boolean
}

export interface Program {
  name: string
  words: string[]
  env: Record<string, string>
  /** The user's variables whose names start like this are left out. */
  unsetPrefixes: string[]
  timeoutMs: number
}

export interface ProgramResult {
  status: number
  stdout: string
  stderr: string
}

export const NOT_FOUND_STATUS = 127

export const tookTooLong = ({ name, timeoutMs }: Program): Error =>
  new Error(`${name} did not answer within ${timeoutMs / 1000} s.`)

/** What a machine can do. Sources know machines only through this. */
export interface Host {
  readonly name: string
  readonly paths: PlatformPath
  /** How much of a backlog to read at a time, where the link is shared with live runs. */
  readonly sliceBytes?: number
  /** The absolute path, with `~` and links resolved. Rejects with ENOENT if nothing is there. */
  resolve(path: string): Promise<string>
  /** Null if nothing is there, or something that is neither a file nor a folder. */
  stat(path: string): Promise<FileInfo | null>
  /** Fewer bytes than asked for mean that the file ends there. */
  read(path: string, offset: number, length: number): Promise<Buffer>
  list(folder: string): Promise<FolderEntry[]>
  write(path: string, text: string): Promise<void>
  /** Writes a file unless it is there. Of all who try at once, one gets true. */
  create(path: string, text: string): Promise<boolean>
  /** Makes a folder with these files, which only the user can read. Their text may be secret. */
  writeFolder(folder: string, files: Record<string, string>): Promise<void>
  remove(path: string): Promise<void>
  /** Calls back when the path may have changed, where the host can tell. Returns how to stop. */
  watch(path: string, onChange: (file: string | null) => void): () => void
  /** Null if no process has this pid. */
  identify(pid: number): Promise<(ProcessIdentity & { startedAt: number | null }) | null>
  /** When it started, by the host's own clock. Null if it is gone, or the host does not tell. */
  startOf(pid: number): Promise<number | null>
  /** For each file that one of the user's processes holds open for writing, its pid. Linux only. */
  writersOfFiles(): Promise<Map<string, number>>
  hostname(): Promise<string>
  /** Null for a process of another machine, which cannot be judged from here. */
  isAlive(process: ProcessIdentity): Promise<boolean | null>
  /** Signals the process, its group and its descendants, if it is still the same process. */
  signal(process: ProcessIdentity, signal: 'SIGTERM' | 'SIGKILL'): Promise<void>
  /** Wakes this one process if it is suspended. Only a run on a local terminal can be. */
  resume?(process: ProcessIdentity): Promise<void>
  /** Starts a command that outlives Stepwatch, and returns its run folder. */
  launch(request: LaunchRequest): Promise<string>
  /** Runs a program to its end, and holds nothing else up. Remotely, it gets a login shell's variables. */
  execute(program: Program): Promise<ProgramResult>
  /** The program that runs a line which the user typed. */
  userShell(): Promise<string>
  load(): Promise<HostLoad>
  /** Where Stepwatch keeps its files on this machine. */
  dataFolder(): Promise<string>
}

/** The operations that are needed to follow a file. */
export type Files = Pick<Host, 'paths' | 'sliceBytes' | 'stat' | 'read' | 'list'>

/** A small file's text, or null if it cannot be read. */
export async function readSmallFile(
  host: Files,
  path: string,
  offset = 0,
  limit = 1024 ** 2,
): Promise<string | null> {
  try {
    return (await host.read(path, offset, limit)).toString()
  } catch (error) {
    if (error instanceof HostUnreachable) throw error
    return null
  }
}

/** The link to a host is down. That says nothing about its runs. */
export class HostUnreachable extends Error {}

/** For a `catch`: what cannot be read counts as the fallback, but a lost link says nothing about it. */
export function unlessUnreachable<Fallback>(fallback: Fallback): (error: unknown) => Fallback {
  return (error) => {
    if (error instanceof HostUnreachable) throw error
    return fallback
  }
}
