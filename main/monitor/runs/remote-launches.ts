// A note of each run that was launched on another host, kept outside the catalog. After a restore
// or a reset it brings the run back, as a local run's folder does.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { SavedHost } from '@shared/hosts'
import { isObject, parseJson } from '../../formats/structured/json'
import type { Home } from '../../hosts/local/home'
import type { FoundRun } from '../../sources/source'

export interface RemoteLaunch {
  /** How to reach the host. It holds no secret. */
  host: SavedHost | null
  run: FoundRun
}

export class RemoteLaunches {
  private readonly folder: string

  constructor(home: Home) {
    this.folder = join(home.folder, 'remote-runs')
  }

  ids(): string[] {
    return existsSync(this.folder) ? readdirSync(this.folder) : []
  }

  /** Null for a note that is cut short. */
  get(id: string): RemoteLaunch | null {
    const note = parseJson(readFileSync(join(this.folder, id), 'utf8'))
    return isObject(note) && isObject(note.run) ? (note as unknown as RemoteLaunch) : null
  }

  add(id: string, launch: RemoteLaunch): void {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 })
    writeFileSync(join(this.folder, id), JSON.stringify(launch), { mode: 0o600 })
  }

  remove(id: string): void {
    rmSync(join(this.folder, id), { force: true })
  }
}
