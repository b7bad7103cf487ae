// Makes one run of the files or folders that the ranks of one job wrote.
import type { Host } from '../../hosts/host'
import { familiesOfRanks, withoutRank } from '../../model/rank-names'
import type { FoundRun } from '../source'
import { nameOfRun } from './file-kinds'

function nameWithoutRank({ paths }: Host, path: string): string {
  const own = withoutRank(paths.basename(path)).replace(/^[-_.]+|[-_.]+(?=\.|$)/g, '')
  return nameOfRun([...paths.dirname(path).split(/[\\/]/), own].filter(Boolean))
}

/** Rank 0 stands for them. */
export function withRanksJoined(host: Host, runs: FoundRun[]): FoundRun[] {
  const plain = runs.filter(({ launched, locator }) => !launched && !locator.key)
  const replacements = new Map<FoundRun, FoundRun[]>()
  for (const family of familiesOfRanks(plain, ({ locator }) => locator.path)) {
    const members = family.map(({ item }) => item)
    const lead = members[0]!
    const byPath = new Map(members.flatMap(({ streams }) => streams).map((one) => [one.path, one]))
    const name = nameWithoutRank(host, lead.locator.path)
    for (const member of members) replacements.set(member, [])
    replacements.set(lead, [{ ...lead, name, streams: [...byPath.values()] }])
  }
  return runs.flatMap((run) => replacements.get(run) ?? run)
}
