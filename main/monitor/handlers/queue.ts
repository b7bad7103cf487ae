// The requests about runs that wait: for other runs, and for GPUs.
import { setTimeout as pause } from 'node:timers/promises'
import type { Handlers } from '@shared/contract'
import { UsageError } from '@shared/errors'
import { isLive, LOCAL } from '@shared/model'
import type { Dependency } from '@shared/schedule'
import { sourceType } from '../../sources/registry'
import type { MonitorParts } from '../parts'

/** A waiting run looks at its ticket once a second. */
const MOVE = { timeoutMs: 4000, pollMs: 200 }

/** A run whose state is unknown is waited for, since its log may go on. */
export async function dependenciesOf(
  { catalog, importer, followers }: MonitorParts,
  references: string[],
  host: string,
): Promise<Dependency[]> {
  await importer.findLaunched()
  const ids = new Set(references.map((reference) => catalog.runs.resolve(reference).summary.id))
  return Promise.all(
    [...ids].map(async (id) => {
      await followers.settle(id)
      const { summary, locator } = catalog.runs.get(id)!
      const { name, state, importing } = summary
      const { isWrapped } = sourceType(locator.kind)
      const isOver = !isLive(state) && state !== 'unknown' && importing === null
      const folder = isWrapped && !locator.key && locator.host === host ? locator.path : null
      if (!isOver && !folder && host !== LOCAL)
        throw new UsageError(
          `${host} cannot see ${name} end. There, a run can wait only for one that was launched on ${host}.`,
        )
      return { id, name, folder, outcome: isOver ? state : null }
    }),
  )
}

export function queueHandlers(parts: MonitorParts) {
  const { catalog, hosts, followers, importer } = parts
  const placeOf = (id: string) => catalog.runs.get(id)?.summary.queuePlace

  return {
    'queue.dependencies': ({ runs }) => dependenciesOf(parts, runs, LOCAL),

    async 'queue.move'({ run, place }) {
      await importer.findLaunched()
      const { summary, locator } = catalog.runs.resolve(run)
      const { id, name } = summary
      const host = await hosts.connected(summary.host)
      await followers.settle(id)
      if (placeOf(id) === undefined) throw new Error(`${name} is not in the queue for GPUs.`)
      const { moveInQueue } = await import('../../hosts/schedule/reordering')
      const reached = await moveInQueue(host, locator.path, place)
      const deadline = performance.now() + MOVE.timeoutMs
      while ((placeOf(id) ?? reached) !== reached && performance.now() < deadline) {
        await pause(MOVE.pollMs)
        await followers.settle(id)
      }
      return { place: reached }
    },
  } satisfies Partial<Handlers>
}
