// Hosts, their logins and their tunnels, as the API returns them.
import type { HostGpus } from './gpus'

export interface FolderListing {
  path: string
  parent: string | null
  entries: { name: string; path: string; isFolder: boolean }[]
}

export interface SavedHost {
  name: string
  /** An alias of the SSH config, or `user@host`. */
  destination: string
  port: number | null
  identityFile: string | null
  transport: 'auto' | 'builtin' | 'system'
}

/** `idle` has not been tried by this process. `needsLogin` is not tried again until the user says so. */
export type HostState = 'idle' | 'connecting' | 'online' | 'offline' | 'needsLogin'

export interface Usage {
  usedBytes: number | null
  totalBytes: number
}

export interface HostLoad extends Partial<HostGpus> {
  cores: number | null
  /** The share of all cores that is in use. */
  cpu: number | null
  memory: Usage | null
  /** Of the file system that holds the home folder. */
  disk: Usage | null
}

export interface TunnelSpec {
  host: string
  /** A machine that the host can reach; null for the host itself. */
  node: string | null
  port: number
  localPort: number | null
}

export interface HostInfo extends SavedHost {
  state: HostState
  problem: string | null
  /** The transport in use. */
  via: 'builtin' | 'system' | null
  lastSeenAt: number | null
  /** As last seen. */
  load: HostLoad | null
  tunnels: (TunnelSpec & { localPort: number; problem: string | null })[]
}

/** Something that a login asks the user. */
export interface Question {
  id: number
  host: string
  /** A `notice` says what a login is waiting for. It takes no answer, and declining ends the login. */
  kind: 'hostKey' | 'secret' | 'text' | 'notice'
  text: string
  canRemember: boolean
}

/** A training process, and where its output goes. */
export interface Trainer {
  pid: number
  command: string
  files: string[]
  pane: { id: string; name: string } | null
}
