// Makes one run of several that are the same job. The ids of the others go on resolving.
import { isDeepStrictEqual } from 'node:util'
import type { Catalog } from '../../catalog/catalog'
import { traitsOf } from '../../model/format-traits'
import type { RunRecord } from '../../model/run'
import { SYSTEM_LANE, type StreamSpec } from '../../model/stream'
import { isPlainRun } from './file-runs'

/** Nothing of the user's would be lost or moved if it became part of another run. */
export function isUntouched({ summary, choices, mayRegroup }: RunRecord): boolean {
  const { tags, notes, archived } = summary
  const { originalName, series, joined = [], splitOff = [] } = choices
  const isEdited = [tags, notes, series, joined, splitOff].some(({ length }) => length > 0)
  return mayRegroup && !isEdited && !archived && originalName === undefined
}

/** The notes and tags of `other`, and its name if only it was given one. */
export function takeLabels({ runs }: Catalog, id: string, other: RunRecord): void {
  const { summary, choices } = runs.get(id)!
  const takesName = other.choices.originalName !== undefined && choices.originalName === undefined
  runs.saveLabels(id, {
    name: takesName ? other.summary.name : undefined,
    tags: [...new Set([...summary.tags, ...other.summary.tags])],
    notes: [...new Set([summary.notes, other.summary.notes])].filter(Boolean).join('\n\n'),
  })
  runs.saveChoices(id, {
    ...choices,
    ...(takesName && { originalName: summary.name }),
    facts: { ...other.choices.facts, ...choices.facts },
    series: [...other.choices.series, ...choices.series],
  })
}

/** It must run inside a transaction, as all of these must. */
export function absorb(catalog: Catalog, id: string, otherId: string): void {
  const { runs, streams, links, leases, documents, rules } = catalog
  const other = runs.get(otherId)!
  takeLabels(catalog, id, other)
  const { choices } = runs.get(id)!
  runs.saveChoices(id, {
    ...choices,
    joined: [...(other.choices.joined ?? []), ...(choices.joined ?? [])],
    splitOff: [...(other.choices.splitOff ?? []), ...(choices.splitOff ?? [])],
  })
  for (const { id: ruleId, ...rule } of rules.all().filter(({ run }) => run === otherId)) {
    rules.remove(ruleId)
    rules.add({ ...rule, run: id })
  }
  leases.revoke(otherId)
  streams.move(otherId, id)
  streams.removeAll(otherId)
  documents.remove(id, 'regrouping')
  links.addAlias(otherId, id)
  runs.remove(otherId)
}

/** Gives a run's streams the places that its layout has for them. One that is read otherwise starts anew. */
export function placeStreams({ streams }: Catalog, id: string, specs: StreamSpec[]): void {
  for (const stream of streams.ofRun(id)) {
    const spec = specs.find(({ path }) => path === stream.path)
    if (!spec) continue
    const readsAlike = (['format', 'split', 'naming', 'section'] as const).every((field) =>
      isDeepStrictEqual(stream[field], spec[field]),
    )
    if (readsAlike) streams.place(stream.id, spec)
    else streams.remove(stream.id)
  }
}

/**
 * A watched folder may have made a run of a launched job's files before the job found them. The job
 * takes them, and a run that is left with none becomes the job.
 */
export function takeFromPlainRuns(catalog: Catalog, id: string, specs: StreamSpec[]): void {
  const { runs, streams, leases } = catalog
  const { host } = runs.get(id)!.locator
  for (const { path, section, evidence } of specs.filter(({ predatesRun }) => !predatesRun)) {
    for (const otherId of runs.idsAt(host, path, section).filter((one) => one !== id)) {
      const other = runs.get(otherId)!
      const mayTake = other.mayRegroup || evidence === 'user'
      if (!mayTake || !isPlainRun(runs, otherId) || other.standing === 'deleted') continue
      leases.revoke(otherId)
      const all = streams.ofRun(otherId)
      const left = all.filter(
        (one) => one.path !== path && one.lane !== SYSTEM_LANE && !traitsOf(one).holdsNoCurves,
      )
      for (const stream of all)
        if (stream.path === path || left.length === 0) streams.remove(stream.id)
      if (left.length > 0) runs.setNeedsFollower(otherId, true)
      else if (other.standing === 'listed') absorb(catalog, id, otherId)
    }
  }
}
