// Makes one run of the folders that a tool wrote for the attempts of one job.
import { groupBy } from '../../model/group-by'
import type { FoundRun } from '../source'

const orderOf = ({ streams }: FoundRun) => Math.max(...streams.map(({ order = 0 }) => order))

/** The first stands for them. One without a place in the order, as `latest-run`, is a copy of another. */
export function withAttemptsJoined(runs: FoundRun[]): FoundRun[] {
  const families = groupBy(runs, ({ hints }) => hints?.attemptOf)
  return runs.flatMap((run) => {
    if (run.hints?.attemptOf === undefined) return run
    const family = families.get(run.hints.attemptOf)!
    const attempts = family.filter(orderOf).sort((a, b) => orderOf(a) - orderOf(b))
    if (attempts.length === 0) return run
    return run === attempts[0]
      ? { ...run, streams: attempts.flatMap(({ streams }) => streams) }
      : []
  })
}
