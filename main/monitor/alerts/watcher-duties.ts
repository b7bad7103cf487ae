// What the background watcher has to do. It is started when there is any, and ends when there is none.
import { statSync } from 'node:fs'
import { isLive, LOCAL } from '@shared/model'
import type { Catalog } from '../../catalog/catalog'
import type { Home } from '../../hosts/local/home'
import type { RunRecord } from '../../model/run'
import { sourceType } from '../../sources/registry'

/** A host or a webhook that has been away for this long is left to the next Stepwatch that opens. */
const GIVE_UP_MS = 86_400_000
/** A run may end before its watcher has started. */
const JUST_ENDED_MS = 60_000

/** Without a webhook, there is no such file. */
const webhooksSavedAt = (home: Home) => statSync(home.webhooks, { throwIfNoEntry: false })?.mtimeMs

/** A login that needs an answer cannot be made in the background. */
function isReachable({ hosts }: Catalog, host: string): boolean {
  if (host === LOCAL) return true
  const { refusal, lastSeenAt } = hosts.get(host)?.memory ?? {}
  return refusal === null && Date.now() - (lastSeenAt ?? 0) < GIVE_UP_MS
}

/** The launched and submitted runs that have an alert or a stop to come. */
export function runsToWatch(
  catalog: Catalog,
  home: Home,
  isOnline: (host: string) => boolean,
): RunRecord[] {
  const savedAt = webhooksSavedAt(home)
  const rules = catalog.rules.all().filter(({ stops }) => stops)
  if (savedAt === undefined && rules.length === 0) return []
  const hasNewsToCome = ({ summary: { id, state, endedAt } }: RunRecord) => {
    // What ended before there was a webhook is left to the app's digest.
    if (savedAt !== undefined) return isLive(state) || (endedAt ?? 0) > savedAt - JUST_ENDED_MS
    return isLive(state) && rules.some(({ run }) => run === null || run === id)
  }
  return catalog.alerts
    .watches()
    .flatMap(({ run }) => catalog.runs.get(run) ?? [])
    .filter(
      ({ locator, observation }) => sourceType(locator.kind).isWrapped || observation.submission,
    )
    .filter(hasNewsToCome)
    .filter(({ locator: { host } }) => isOnline(host) || isReachable(catalog, host))
}

export function hasAlertsToSend({ alerts, deliveries }: Catalog, home: Home): boolean {
  if (webhooksSavedAt(home) === undefined) return false
  const isUnraised = [true, false].some((wasMissed) => alerts.waitingSince(wasMissed))
  return (
    isUnraised || deliveries.waiting().some(({ raisedAt }) => Date.now() - raisedAt < GIVE_UP_MS)
  )
}
