// Decides what is compared with what: single runs, groups of seeds, and groups made by hand.
import type { Contender, HandGroup } from '@shared/comparison'
import { UsageError } from '@shared/errors'
import { namesOfGroups, type Group } from './group-names'
import { seedOf, type Recipe } from './recipe'
import { bySeed, seedGroups, whyNotGrouped } from './seed-groups'

export interface Grouping {
  groupsSeeds?: boolean
  /** Groups made by hand, with their runs' ids. */
  groups?: HandGroup[]
}

function groupsByHand(recipes: Recipe[], groups: HandGroup[]): Group[] {
  const groupOfRun = new Map<string, string>()
  return groups.map(({ name, runs }, index) => {
    if (groups.findIndex((other) => other.name === name) < index)
      throw new UsageError(`Two groups are named "${name}".`)
    const members = [...new Set(runs)].map((id) => {
      const recipe = recipes.find(({ run }) => run.id === id)
      if (!recipe)
        throw new UsageError(`The group "${name}" has a run that is not compared: ${id}.`)
      if (groupOfRun.has(id))
        throw new UsageError(`${recipe.run.name} is in both "${groupOfRun.get(id)}" and "${name}".`)
      groupOfRun.set(id, name)
      return recipe
    })
    return { members: members.sort(bySeed), givenName: name }
  })
}

/** Contenders come in the order of their first runs, so the first run's is the baseline. */
export function contendersOf(recipes: Recipe[], { groupsSeeds, groups = [] }: Grouping) {
  const byHand = groupsByHand(recipes, groups)
  const rest = recipes.filter((one) => !byHand.some(({ members }) => members.includes(one)))
  const seeds = seedGroups(rest)
  // Seeds of a single recipe are compared with each other, unless the user wants their mean.
  const isGrouping = groupsSeeds ?? byHand.length + seeds.length > 1
  const found = (isGrouping ? seeds : rest.map((one) => [one])).map((members): Group => ({
    members,
  }))
  const place = ({ members }: Group) => Math.min(...members.map((one) => recipes.indexOf(one)))
  const all = [...byHand, ...found].sort((a, b) => place(a) - place(b))
  const names = namesOfGroups(all)
  // Two runs with one seed, or none, were hardly meant as a sweep.
  const mayBeSweep = groupsSeeds ?? (rest.length > 2 || new Set(rest.map(seedOf)).size > 1)
  return {
    groups: all.map(({ members }) => members.map(({ run }) => run)),
    contenders: all.map(({ members, givenName }, index): Contender => ({
      name: names[index]!,
      color: members[0]!.run.color,
      isByHand: givenName !== undefined,
      runs: members.map(({ run: { id, name, state } }) => ({ id, name, state })),
    })),
    hasSeeds: seeds.length < rest.length,
    whyNotGrouped: mayBeSweep ? whyNotGrouped(seeds, isGrouping) : null,
  }
}
