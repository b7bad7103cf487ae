// `stepwatch queue`, and the helper by which a waiting run learns how another has ended.
import { setTimeout as pause } from 'node:timers/promises'
import { formatAgo, fullName } from '@shared/display'
import { inQueueOrder } from '@shared/schedule'
import { isOver, currentRun, ifWritable, withLabels, withMonitor } from './client'
import { colors, harmless, print, printJson, table } from './terminal'

interface JsonOption {
  json?: boolean
}

const OUTCOME_POLL_MS = 2000

export function listQueue({ json }: JsonOption): Promise<number> {
  return withMonitor(async (ask) => {
    await ifWritable(ask('runs.refresh', {}))
    const queued = (await ask('runs.list', {})).runs.filter(({ state }) => state === 'queued')
    const runs = await withLabels(
      ask,
      inQueueOrder(queued).sort((a, b) => (a.host < b.host ? -1 : Number(a.host > b.host))),
    )
    const rows = runs.map((run) => [
      run.host + (run.offline ? colors.dim(' (offline)') : ''),
      String(run.queuePlace ?? ''),
      run.id,
      harmless(fullName(run)),
      formatAgo(run.addedAt, Date.now()),
      harmless(run.phase?.text ?? ''),
    ])
    if (json) printJson(runs)
    else if (runs.length === 0) print('No run is waiting.')
    else print(table([['HOST', 'PLACE', 'ID', 'NAME', 'QUEUED', ''].map(colors.dim), ...rows]))
    return 0
  })
}

export function moveRun(run: string, place: number, { json }: JsonOption): Promise<number> {
  return withMonitor(async (ask) => {
    const { id, name } = await currentRun(ask, run)
    const moved = await ask('queue.move', { run: id, place })
    if (json) printJson(await ask('runs.get', { run: id }))
    else print(`${harmless(name)} is number ${moved.place} in the queue.`)
    return 0
  })
}

/**
 * Prints the state in which a run ends. A log that has only gone quiet may go on, and is waited for.
 * The catalog is opened anew each time, so that it can be restored meanwhile.
 */
export async function printOutcome(id: string): Promise<number> {
  const look = () =>
    withMonitor(
      async (ask) => {
        if ((await ask('trash.list', {})).some((run) => run.id === id)) return 'removed'
        if ((await ask('runs.overviews', { runs: [id] })).length === 0) return 'removed'
        const run = await currentRun(ask, id)
        return isOver(run) && (run.state !== 'unknown' || run.cause) ? run.state : null
      },
      { askUser: null },
    )
  for (; ; await pause(OUTCOME_POLL_MS)) {
    const outcome = await look()
    if (outcome === null) continue
    print(outcome)
    return 0
  }
}
