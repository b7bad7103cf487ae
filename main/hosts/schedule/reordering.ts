// Changes the order of a host's queue, by giving its waiting runs new tickets.
import { readSmallFile, type Host } from '../host'
import { RUN_FILES } from '../run-folder'

/** Puts the run of this folder at a place, counted from 1. Returns the place, which is at most the last. */
export async function moveInQueue(host: Host, folder: string, place: number): Promise<number> {
  const { join, basename } = host.paths
  const queue = (await readSmallFile(host, join(folder, RUN_FILES.queue)))?.replace(/\n$/, '')
  const entries = queue ? await host.list(queue) : []
  const waiting = await Promise.all(
    entries.map(async ({ name }) => {
      const path = join(queue!, name, RUN_FILES.ticket)
      const hasStarted = await host.stat(join(queue!, name, RUN_FILES.started))
      return hasStarted ? [] : { name, path, ticket: Number(await readSmallFile(host, path)) }
    }),
  )
  const order = waiting.flat().sort((a, b) => a.ticket - b.ticket || (a.name < b.name ? -1 : 1))
  const from = order.findIndex(({ name }) => name === basename(folder))
  if (from < 0) throw new Error('It is no longer in the queue.')

  // The new tickets all lie before the old ones and are given front first, so no run is ever out of turn.
  const first = order[0]!.ticket - order.length
  order.splice(place - 1, 0, ...order.splice(from, 1))
  for (const [at, { path }] of order.entries()) await host.write(path, `${first + at}\n`)
  return Math.min(place, order.length)
}
