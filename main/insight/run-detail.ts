import type { RunDetail } from '@shared/model'
import { checkpointsOf } from './checkpoints'
import { earlierLaunchesOf } from './earlier-launches'
import { efficiencyInBrief } from './efficiency/efficiency'
import { findingsOf } from './findings/findings'
import { filesOf } from './run-files'
import type { RunView } from './run-view'

/** A run's overview, with what takes a closer look at its curves. */
export function detailOf(view: RunView, now: number): RunDetail {
  const overview = view.overview(now)
  const { process } = view.stored.record.observation
  return {
    ...overview,
    fileList: filesOf(view),
    candidateFiles: (view.stored.document(overview.id, 'candidates') ?? []).filter(
      (path) => !view.stored.isRead(path),
    ),
    checkpoints: checkpointsOf(view),
    earlierLaunches: earlierLaunchesOf(view),
    hasCode: view.code() !== null,
    wrapperProblem: process?.kind === 'exited' ? process.problem : null,
    efficiency: efficiencyInBrief(view, overview, now),
    findings: findingsOf(view, overview, now),
  }
}
