// Processes of one job often write a file or a folder each: `log_rank1.jsonl`, `exp/rank_1/`.
import { groupBy } from './group-by'

const RANK = /(?<![a-z])(?:global[-_]?)?rank[-_=]?(\d{1,5})(?!\d)/gi

export const withoutRank = (path: string): string => path.replace(RANK, '')

/**
 * The families of items whose paths differ only in their rank, each item with its rank. The ranks
 * must count up from 0, since a sweep over a LoRA's rank names its folders alike.
 */
export function familiesOfRanks<Item>(
  items: Item[],
  pathOf: (item: Item) => string,
): { item: Item; rank: number }[][] {
  const ranked = items.flatMap((item) => {
    const path = pathOf(item)
    const found = [...path.matchAll(RANK)].at(-1)
    if (!found) return []
    const family = `${path.slice(0, found.index)}\0${path.slice(found.index + found[0].length)}`
    return { item, family, rank: Number(found[1]) }
  })
  return [...groupBy(ranked, ({ family }) => family).values()]
    .filter((family) => {
      const ranks = new Set(family.map(({ rank }) => rank))
      return ranks.size > 1 && Math.max(...ranks) === ranks.size - 1
    })
    .map((family) => family.sort((a, b) => a.rank - b.rank))
}
