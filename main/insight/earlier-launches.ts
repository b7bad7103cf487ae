import type { RunDetail } from '@shared/model'
import type { RunView } from './run-view'
import { withEarlier } from './stored-run'

/** Of a run that was resumed or joined: how its attempts before the last launch were started. */
export function earlierLaunchesOf(view: RunView): RunDetail['earlierLaunches'] {
  const launches = withEarlier(view.stored).flatMap(({ record: { summary, observation } }) => {
    const { launch } = observation
    const diff = view.stored.document(summary.id, 'code')?.git?.diff ?? null
    return launch ? { command: launch.command, commit: launch.git?.commit ?? null, diff } : []
  })
  const last = launches.pop()
  const differ = (a: string | null, b: string | null) => a !== null && b !== null && a !== b
  return launches.map(({ command, commit, diff }) => ({
    command,
    commit,
    hasOtherCode: differ(commit, last!.commit) || differ(diff, last!.diff),
  }))
}
