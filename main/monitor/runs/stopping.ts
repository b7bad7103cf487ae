import { STATE_WORDS } from '@shared/display'
import { DEFAULT_GRACE_SECONDS, isLive } from '@shared/model'
import { openSource } from '../../sources/open-source'
import type { MonitorParts } from '../parts'

interface StopOptions {
  graceSeconds?: number
  /** The rule that asks for it, in words. */
  stoppedBy?: string
}

/** Asks a run to stop, and sees to it that it is killed after the grace period. */
export async function stopRun(
  { catalog, hosts, boards, followers }: MonitorParts,
  id: string,
  { graceSeconds = DEFAULT_GRACE_SECONDS, stoppedBy }: StopOptions,
): Promise<void> {
  await followers.settle(id)
  const { summary, locator } = catalog.runs.get(id)!
  if (!isLive(summary.state))
    throw new Error(
      `${summary.name} is not running; its state is ${STATE_WORDS[summary.state].toLowerCase()}.`,
    )
  if (!summary.canStop)
    throw new Error(
      `Stepwatch only reads the files of ${summary.name}, and knows no process to stop.`,
    )
  const source = await openSource(hosts, boards, locator)
  // The reason comes first, since the run may end at once.
  if (stoppedBy) followers.noteStop(id, { stoppedBy })
  try {
    await source.stop(graceSeconds, catalog.streams.ofRun(id), () =>
      followers.noteStop(id, { stopRequested: true, keptStop: { at: Date.now(), graceSeconds } }),
    )
  } catch (error) {
    if (stoppedBy) followers.noteStop(id, { stoppedBy: undefined })
    throw error
  }
  await followers.settle(id)
}
