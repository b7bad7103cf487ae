// A run from a bundle remembers what the bundle said, so that a newer bundle can tell the
// importer's own changes from the sender's, and keep both.
import { isDeepStrictEqual } from 'node:util'
import type { RunSummary } from '@shared/model'
import type { Labels } from '../../catalog/runs'
import type { Choices } from '../../model/run'

export type AllLabels = Required<Omit<Labels, 'project'>>

/** Streams are named by path, since their ids change with every import. */
export type PortableChoices = Omit<Choices, 'splitOff'> & {
  splitOff: { path: string | undefined; attempt: number }[]
}

export interface BundleOrigin {
  seenAt: number
  createdAt: number
  path: string
  labels: AllLabels
  choices: PortableChoices
}

export const withOrigin = (
  choices: Choices,
  origin: BundleOrigin,
): Choices & { origin: BundleOrigin } => ({
  ...choices,
  origin,
})

export function withoutOrigin(stored: Choices): { choices: Choices; origin?: BundleOrigin } {
  const { origin, ...choices } = stored as Choices & { origin?: BundleOrigin }
  return { choices, origin }
}

export const labelsOf = ({ name, tags, notes, color, archived }: RunSummary): AllLabels => ({
  name,
  tags,
  notes,
  color,
  archived,
})

/** Each field is theirs, unless the importer has changed it. */
function mergeFields<Fields extends object>(base: Fields, mine: Fields, theirs: Fields): Fields {
  const names = Object.keys({ ...base, ...mine }) as (keyof Fields)[]
  const changed = names.filter((name) => !isDeepStrictEqual(base[name], mine[name]))
  return { ...theirs, ...Object.fromEntries(changed.map((name) => [name, mine[name]])) }
}

/** Theirs, without what the importer took out, and then what the importer put in. */
function mergeLists<Item>(base: Item[] = [], mine: Item[] = [], theirs: Item[] = []): Item[] {
  const has = (list: Item[], item: Item) => list.some((one) => isDeepStrictEqual(one, item))
  const kept = theirs.filter((item) => has(mine, item) || !has(base, item))
  return [...kept, ...mine.filter((item) => !has(base, item) && !has(kept, item))]
}

function mergeNotes(base: string, mine: string, theirs: string): string {
  if (mine === base || (mine !== '' && theirs.includes(mine))) return theirs
  if (theirs === base) return mine
  if (base !== '' && mine.startsWith(base)) return theirs + mine.slice(base.length)
  return [mine, theirs].filter(Boolean).join('\n\n')
}

export const mergeLabels = (base: AllLabels, mine: AllLabels, theirs: AllLabels): AllLabels => ({
  ...mergeFields(base, mine, theirs),
  tags: mergeLists(base.tags, mine.tags, theirs.tags),
  notes: mergeNotes(base.notes, mine.notes, theirs.notes),
})

export function mergeChoices(
  base: PortableChoices,
  mine: PortableChoices,
  theirs: PortableChoices,
): PortableChoices {
  const series = mergeLists(base.series, mine.series, theirs.series)
  return {
    ...mergeFields(base, mine, theirs),
    facts: mergeFields(base.facts, mine.facts, theirs.facts),
    series: [...new Map(series.map((choice) => [choice.key, choice])).values()],
    joined: mergeLists(base.joined, mine.joined, theirs.joined),
    splitOff: mergeLists(base.splitOff, mine.splitOff, theirs.splitOff),
  }
}
