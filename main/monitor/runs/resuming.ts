// Continues a run as its next attempt: on request, or because a job went on where another stopped.
import { isLive, type RunStatus } from '@shared/model'
import type { Catalog } from '../../catalog/catalog'
import { continues } from '../../insight/series/continuation'
import { NOTHING_OBSERVED, UNREAD, type RunRecord } from '../../model/run'
import type { SourceTraits } from '../../model/source-traits'
import { sourceType } from '../../sources/registry'
import type { FoundRun } from '../../sources/source'
import { takeLabels } from './merging'
import { changeChoices } from './status'
import { viewOf } from './stored-run'

const CLOCK_SLACK_MS = 2000

/** Why a run cannot be resumed, or null. `by` is what is to continue it. */
export function objectionToResume(
  { summary, locator, standing }: RunRecord,
  by: SourceTraits['location'] = 'folder',
): string | null {
  const { location } = sourceType(locator.kind)
  if (location === 'job' && by === 'job')
    return isLive(summary.state) ? `${summary.name} has not ended.` : null
  if (standing !== 'listed' || location === 'job' || location === 'none')
    return `${summary.name} is no single run of a command or a folder, so it cannot be resumed. Start the command, and join the two runs.`
  const hasProcess = summary.canStop || summary.state === 'starting'
  return isLive(summary.state) && hasProcess ? `${summary.name} is still running.` : null
}

/**
 * The run keeps its id and all that the user gave it. What it held so far moves to the id of the
 * new run folder, as an earlier attempt. So both ids resolve to it.
 */
export function resumeWith(catalog: Catalog, record: RunRecord, found: FoundRun): void {
  const { runs, streams, documents, links, leases } = catalog
  const { summary, locator, observation, choices } = record
  const { id, name } = summary
  const { id: earlierId, startedAt, tags, facts, project } = found.launched!
  const fields = Object.keys(UNREAD) as (keyof RunStatus)[]
  const status = Object.fromEntries(fields.map((field) => [field, summary[field]]))

  leases.revoke(id)
  runs.relocate(id, found.locator)
  runs.add({
    id: earlierId,
    name,
    locator,
    tags: [],
    facts: {},
    addedAt: summary.addedAt,
    status: UNREAD,
    project: summary.project,
  })
  runs.saveStatus(earlierId, { ...UNREAD, ...status }, observation, false)
  runs.saveChoices(earlierId, { ...choices, joined: undefined })
  runs.setStanding(earlierId, 'joined')
  for (const part of [streams, documents, links]) part.move(id, earlierId)

  runs.saveChoices(id, {
    ...choices,
    facts: { ...choices.facts, ...facts },
    joined: [...(choices.joined ?? []), earlierId],
    splitOff: undefined,
  })
  runs.saveLabels(id, { tags: [...new Set([...summary.tags, ...tags])], archived: false, project })
  if (found.name !== name) runs.saveLabels(id, { name: found.name })
  runs.saveStatus(
    id,
    { ...UNREAD, state: 'starting', ending: null, startedAt },
    NOTHING_OBSERVED,
    true,
  )
  runs.touch(id, startedAt)
}

const startOf = ({ summary }: RunRecord) => summary.startedAt ?? summary.addedAt

function joinIfContinued(catalog: Catalog, earlier: RunRecord, later: RunRecord): void {
  const { runs } = catalog
  const isStarted = later.observation.launch !== null || !!later.observation.job
  const areFree = [earlier, later].every(
    ({ standing, choices }) => standing === 'listed' && !choices.wasUnjoined,
  )
  const hasEnded = !earlier.summary.canStop && earlier.summary.state !== 'starting'
  // A sweep's jobs run side by side, and may all take up one checkpoint.
  const hasKnownEnd = earlier.observation.process !== null || !!earlier.observation.job
  const isBefore =
    !hasKnownEnd || (earlier.summary.endedAt ?? Infinity) <= startOf(later) + CLOCK_SLACK_MS
  if (!isStarted || !areFree || !hasEnded || !isBefore) return
  if (!continues(viewOf(catalog, earlier), viewOf(catalog, later).parts().at(-1)!)) return

  const { id } = later.summary
  takeLabels(catalog, id, earlier)
  runs.setStanding(earlier.summary.id, 'joined')
  const joined = [...(later.choices.joined ?? []).map((one) => runs.get(one)!), earlier]
  joined.sort((a, b) => startOf(a) - startOf(b))
  changeChoices(catalog, runs.get(id)!, { joined: joined.map(({ summary }) => summary.id) })
}

/**
 * Joins the run to the last one that wrote to the same places before it, if it goes on from there.
 * Runs are read in any order, so the next one after it is tried too. It must run inside a transaction.
 */
export function joinContinuations(catalog: Catalog, id: string, places: string[]): void {
  const { runs, links } = catalog
  const self = runs.get(id)!
  const others = links
    .runsWritingTo(self.locator.host, places, id)
    .map((other) => runs.get(other)!)
    .sort((a, b) => startOf(a) - startOf(b))
  const before = others.findLast((other) => startOf(other) < startOf(self))
  const after = others.find((other) => startOf(other) > startOf(self))
  if (before) joinIfContinued(catalog, before, self)
  if (after) joinIfContinued(catalog, runs.get(id)!, runs.get(runs.shownAs(after.summary.id))!)
}
