// The entry point of the background watcher. It follows launched runs while no app does, sends their
// alerts and enforces their stop rules, and ends when nothing is left to watch.
import { existsSync, rmSync, writeFileSync } from 'node:fs'
import { setTimeout as pause } from 'node:timers/promises'
import { isCatalogError } from '../../catalog/database'
import { homeAt } from '../../hosts/local/home'
import { identify, isAlive, isSuspended } from '../../hosts/local/processes'
import { runningWatcher } from '../../hosts/local/watcher-process'
import { startAlerting } from '../alerts/alerting'
import { hasAlertsToSend, runsToWatch } from '../alerts/watcher-duties'
import { Monitor } from '../monitor'

const LOOK_MS = 1000
/** What happened this shortly before the watcher began is news, and no part of a digest. */
const RECENT_MS = 60_000

const home = homeAt()
const openMonitor = () => new Monitor({ home, askUser: null })
const holdsPost = () => runningWatcher(home)?.pid === process.pid

/** The catalog's lock decides between two that start together. */
function takePost({ catalog }: Monitor): boolean {
  return catalog.database.write(() => {
    if (runningWatcher(home)) return false
    writeFileSync(home.watcher, JSON.stringify(identify(process.pid)))
    return true
  })
}

class Watcher {
  private isFollowing = false

  constructor(private monitor: Monitor) {}

  /** Returns whether anything is left to do. */
  async look(): Promise<boolean> {
    // An open app does all of this, and may be logged in to hosts that we cannot reach.
    const isAppOpen = this.monitor.catalog.preferences
      .openApps()
      .some((app) => isAlive(app) && !isSuspended(app.pid))
    if (isAppOpen && this.isFollowing) {
      this.close()
      this.monitor = openMonitor()
    }
    const hasDuties = await this.hasDuties()
    if (hasDuties && !isAppOpen) this.follow()
    return hasDuties
  }

  /** Whoever launched a run while we held the post has started no other watcher, so we look once more. */
  async mayLeave(): Promise<boolean> {
    rmSync(home.watcher, { force: true })
    return !(await this.hasDuties()) || !takePost(this.monitor)
  }

  close(): void {
    this.monitor.close()
    this.isFollowing = false
  }

  private runs() {
    const { catalog, hosts } = this.monitor.parts
    return runsToWatch(catalog, home, (host) => hosts.isOnline(host))
  }

  private async hasDuties(): Promise<boolean> {
    const { catalog, importer } = this.monitor.parts
    await importer.findLaunched()
    return this.runs().length > 0 || hasAlertsToSend(catalog, home)
  }

  /** A run is held only while its host answers us, since a command may be able to log in where we cannot. */
  private follow(): void {
    const { parts } = this.monitor
    const { hosts, followers, ingest } = parts
    const followed = parts.importer.added.runs
    followed.clear()
    for (const { summary } of this.runs()) {
      if (hosts.isOnline(summary.host)) followed.add(summary.id)
      else
        hosts
          .remote(summary.host)
          .link.session()
          .catch(() => {})
    }
    for (const id of followers.ids()) if (!followed.has(id)) followers.drop(id)
    for (const link of hosts.links()) link.applyChangesOfOthers()
    if (this.isFollowing) return
    this.isFollowing = true
    ingest.start('added')
    startAlerting(parts, { covers: (run) => followed.has(run), recentMs: RECENT_MS })
  }
}

async function main(): Promise<void> {
  if (!existsSync(home.runs) && !existsSync(home.catalog)) return
  const monitor = openMonitor()
  const watcher = new Watcher(monitor)
  process.on('SIGTERM', () => {
    watcher.close()
    process.exit()
  })
  // Its file goes with Stepwatch's folder, if that is deleted.
  for (let holds = takePost(monitor); holds; holds = holdsPost()) {
    try {
      if (!(await watcher.look()) && (await watcher.mayLeave())) break
    } catch (error) {
      // A lock or a full disk may pass.
      if (!isCatalogError(error)) throw error
    }
    await pause(LOOK_MS)
  }
  watcher.close()
}

void main().finally(() => process.exit())
