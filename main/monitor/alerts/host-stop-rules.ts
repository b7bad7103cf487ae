// Keeps a remote run's `stop.rules` in line with the catalog, so that its host can stop it alone.
import { nameOfRule, type Condition, type Rule } from '@shared/findings'
import { isLive, LOCAL } from '@shared/model'
import type { Catalog } from '../../catalog/catalog'
import { unlessUnreachable } from '../../hosts/host'
import type { Hosts } from '../../hosts/hosts'
import { RUN_FILES } from '../../hosts/run-folder'
import { sourceType } from '../../sources/registry'

/** A threshold takes a reader of the log, which a host does not have. */
export function stopRulesText(rules: (Rule | Condition)[]): string {
  return rules
    .filter((rule) => rule.kind !== undefined && (!('id' in rule) || rule.stops))
    .map((rule) => `${rule.kind} ${rule.kind === 'stall' ? rule.seconds : 0} ${nameOfRule(rule)}\n`)
    .join('')
}

export class HostStopRules {
  private readonly written = new Map<string, string>()

  constructor(
    private readonly catalog: Catalog,
    private readonly hosts: Hosts,
  ) {}

  /** Returns the names of the hosts that could not be reached. */
  async update(isMeant: (run: string) => boolean = () => true): Promise<string[]> {
    const { runs, rules } = this.catalog
    if (!rules.hasEverStopped()) return []
    const live = runs
      .needingFollower()
      .flatMap((id) => (isMeant(id) && runs.get(id)) || [])
      .filter(({ summary, locator }) => isLive(summary.state) && locator.host !== LOCAL)
      .filter(({ locator }) => sourceType(locator.kind).isWrapped && !locator.key)
    const unreached = await Promise.all(
      live.map(async ({ summary, locator }) => {
        const host = this.hosts.get(locator.host)
        const path = host.paths.join(locator.path, RUN_FILES.stopRules)
        const text = stopRulesText(rules.ofRun(summary.id))
        try {
          if (this.written.get(path) !== text)
            await host.write(path, text).catch(unlessUnreachable(null))
          this.written.set(path, text)
          return []
        } catch {
          return [host.name]
        }
      }),
    )
    return [...new Set(unreached.flat())]
  }
}
