// Puts runs that differ only in their seed into one group, and says why others stay apart.
import { byName } from '@shared/by-name'
import { formatCount } from '@shared/display'
import { differences, differOnlyInSeed, seedOf, type Recipe } from './recipe'

const MAX_NAMED = 3

/** An order that neither the selection nor renaming changes. */
export const bySeed = (a: Recipe, b: Recipe): number =>
  byName(seedOf(a), seedOf(b)) || byName(a.name, b.name) || byName(a.run.id, b.run.id)

const hasSeed = ({ seeds }: Recipe) => seeds.length > 0
const seedCount = (recipes: Recipe[]) => new Set(recipes.map(seedOf)).size
const repeatsSeed = (recipes: Recipe[]) => seedCount(recipes) < recipes.length

function clusters(recipes: Recipe[], isAlike: (a: Recipe, b: Recipe) => boolean): Recipe[][] {
  const all: Recipe[][] = []
  for (const recipe of recipes) {
    const own = all.find(([first]) => isAlike(first!, recipe))
    if (own) own.push(recipe)
    else all.push([recipe])
  }
  return all
}

/** Seeds that repeat suggest two sweeps whose difference is not recorded, except in names or paths. */
function separateSweeps(alike: Recipe[]): Recipe[][] {
  if (!repeatsSeed(alike)) return [alike]
  const sweeps = [({ name }: Recipe) => name, ({ run }: Recipe) => run.source.path]
    .map((read) => clusters(alike, (a, b) => differOnlyInSeed(a, b, read)))
    .find((parts) => parts.length < alike.length && !parts.some(repeatsSeed))
  return sweeps ?? [alike]
}

/** Each run is in one group, if only by itself. */
export function seedGroups(recipes: Recipe[]): Recipe[][] {
  const isAlike = (a: Recipe, b: Recipe) =>
    hasSeed(a) && hasSeed(b) && differences(a, b).length === 0
  return clusters(recipes.toSorted(bySeed), isAlike)
    .flatMap(separateSweeps)
    .flatMap((own) => (seedCount(own) > 1 ? [own] : own.map((recipe) => [recipe])))
}

function listed(words: string[]): string {
  const more = words.length - MAX_NAMED
  const shown = more > 0 ? [...words.slice(0, MAX_NAMED), `${formatCount(more)} more`] : words
  return new Intl.ListFormat('en-GB').format(shown)
}

function namesOf(recipes: Recipe[]): string {
  const names = recipes.map(({ run }) => run.name)
  if (new Set(names).size === 1 && names.length > 1) return `${names.length} runs named ${names[0]}`
  return listed(names)
}

/** What sets a run apart from the one that it is most like. */
function describeNearest(single: Recipe, others: Recipe[]): string {
  const [nearest] = others
    .map((other) => ({ other, apart: differences(single, other) }))
    .sort((a, b) => a.apart.length - b.apart.length)
  const pair = namesOf([single, nearest!.other])
  if (nearest!.apart.length > 0) return `${pair} differ in ${listed(nearest!.apart)}`
  return `${single.run.name} repeats seed ${seedOf(single)}`
}

/** Why some runs are in no group of `seedGroups`. Null if all are in one. */
export function whyNotGrouped(groups: Recipe[][], isGrouping: boolean): string | null {
  if (!isGrouping && groups[0]!.length > 1)
    return 'Not grouped: all are seeds of one recipe, so they are compared with each other.'
  const singles = groups.filter((own) => own.length === 1).flat()
  const seeded = groups.flat().filter(hasSeed)
  const [unseeded, single] = [singles.filter((one) => !hasSeed(one)), singles.find(hasSeed)]
  const reasons: string[] = []
  if (unseeded.length > 0)
    reasons.push(`no seed is recorded${seeded.length > 0 ? ` for ${namesOf(unseeded)}` : ''}`)
  if (single && seeded.length > 1) {
    const rivals = seeded.filter((other) => seedOf(other) !== seedOf(single))
    reasons.push(
      rivals.length > 0 ? describeNearest(single, rivals) : `all have seed ${seedOf(single)}`,
    )
  }
  return reasons.length > 0 ? `Not grouped as seeds: ${reasons.join('; ')}.` : null
}
