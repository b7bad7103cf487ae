import type { AlertingHost } from '@shared/alerts'
import type { HostLoad, SavedHost, TunnelSpec } from '@shared/hosts'
import { isCatalogError, type Database } from './database'

/** What was last known of a host. It never holds a secret. */
export interface HostMemory {
  /** Set when a login was refused, or needs an answer. Only the user may then try again. */
  refusal: string | null
  timedOutAt: number | null
  lastSeenAt: number | null
  load?: HostLoad
}

const NOTHING_KNOWN: HostMemory = { refusal: null, timedOutAt: null, lastSeenAt: null }

export class SavedHosts {
  constructor(private readonly database: Database) {}

  names(): string[] {
    return this.database
      .all<{ name: string }>('SELECT name FROM hosts ORDER BY name')
      .map(({ name }) => name)
  }

  get(name: string): { settings: SavedHost; memory: HostMemory } | undefined {
    const row = this.database.get<{ settings: string; memory: string }>(
      'SELECT settings, memory FROM hosts WHERE name = ?',
      name,
    )
    return (
      row && {
        settings: JSON.parse(row.settings),
        memory: { ...NOTHING_KNOWN, ...JSON.parse(row.memory) },
      }
    )
  }

  save(settings: SavedHost): void {
    const sql =
      "INSERT INTO hosts VALUES (?, ?, '{}') ON CONFLICT DO UPDATE SET settings = excluded.settings"
    this.database.run(sql, settings.name, JSON.stringify(settings))
  }

  /** A connection works just as well when this cannot be written down. */
  remember(name: string, change: Partial<HostMemory>): void {
    try {
      this.database.run(
        'UPDATE hosts SET memory = json_patch(memory, ?) WHERE name = ?',
        JSON.stringify(change),
        name,
      )
    } catch (error) {
      if (!isCatalogError(error)) throw error
    }
  }

  /** Its runs stay. */
  remove(name: string): void {
    this.database.run('DELETE FROM watched_folders WHERE host = ?', name)
    this.setAlerting(name, null)
    this.database.run('DELETE FROM hosts WHERE name = ?', name)
  }

  alerting(): AlertingHost[] {
    return this.database.all(
      'SELECT host, silence_seconds AS silenceSeconds, problem FROM alerting_hosts ORDER BY host',
    )
  }

  /** Null takes the permission back. */
  setAlerting(host: string, permission: Omit<AlertingHost, 'host'> | null): void {
    const sql = 'INSERT OR REPLACE INTO alerting_hosts VALUES (?, ?, ?)'
    if (permission) this.database.run(sql, host, permission.silenceSeconds, permission.problem)
    else this.database.run('DELETE FROM alerting_hosts WHERE host = ?', host)
  }

  tunnels(): (TunnelSpec & { localPort: number })[] {
    return this.database.all(
      'SELECT host, node, port, local_port AS localPort FROM tunnels ORDER BY local_port',
    )
  }

  saveTunnel({ host, node, port, localPort }: TunnelSpec): void {
    this.database.run(
      'INSERT OR REPLACE INTO tunnels VALUES (?, ?, ?, ?)',
      localPort,
      host,
      node,
      port,
    )
  }

  removeTunnel(localPort: number): void {
    this.database.run('DELETE FROM tunnels WHERE local_port = ?', localPort)
  }
}
