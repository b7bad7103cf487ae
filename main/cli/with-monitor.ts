import { isLive, LOCAL, type RunDetail } from '@shared/model'
import { explainCatalogError, isCatalogError } from '../catalog/database'
import { homeAt } from '../hosts/local/home'
import { Monitor, type MonitorOptions } from '../monitor/monitor'
import { askInTerminal, canAsk } from './ask-in-terminal'
import { statusLine, warn } from './terminal'

/** Opens the catalog for the length of one command. */
export async function withMonitor<Result>(
  work: (monitor: Monitor) => Promise<Result>,
  options: Partial<MonitorOptions> = {},
): Promise<Result> {
  const home = options.home ?? homeAt()
  const monitor = new Monitor({ askUser: askInTerminal, ...options, home })
  try {
    return await work(monitor)
  } catch (error) {
    throw isCatalogError(error)
      ? new Error(explainCatalogError(error, home.catalog), { cause: error })
      : error
  } finally {
    statusLine.clear()
    monitor.close()
  }
}

let hasWarned = false

/** What the catalog already holds can still be shown when it cannot be written. */
export async function ifWritable(monitor: Monitor, update: () => Promise<void>): Promise<void> {
  try {
    await update()
  } catch (error) {
    if (!isCatalogError(error)) throw error
    if (!hasWarned)
      warn(
        `${explainCatalogError(error, monitor.catalog.database.path)} What follows may be out of date.`,
      )
    hasWarned = true
  }
}

/** For a command that stays with a run: logs in to its host, if that takes an answer and someone can give it. */
export async function logInFor(monitor: Monitor, run: RunDetail): Promise<RunDetail> {
  if (!run.offline || !canAsk || !monitor.catalog.hosts.get(run.host)?.memory.refusal) return run
  await monitor.handlers['hosts.connect']({ host: run.host })
  return currentRun(monitor, run.id)
}

/** The run as it is now: first reads whatever its source has that the catalog lacks. */
export async function currentRun(monitor: Monitor, reference: string): Promise<RunDetail> {
  await ifWritable(monitor, async () => {
    await monitor.findLaunched()
    const { id, state, host, source, importing } = monitor.catalog.runs.resolve(reference).summary
    // A remote run that has shown its end is not worth a login; `add` reads it again.
    const mayHaveGrown = source.kind !== 'launched' && (host === LOCAL || state === 'unknown')
    if (isLive(state) || importing !== null || mayHaveGrown) await monitor.catchUp(id)
  })
  return monitor.handlers['runs.get']({ run: reference })
}
