import type { RunDetail } from '@shared/model'
import { efficiencyInBrief } from './efficiency/efficiency'
import { findingsOf } from './findings/findings'
import type { RunView } from './run-view'

/** A run's overview, with what takes a closer look at its curves. */
export function detailOf(view: RunView, now: number): RunDetail {
  const overview = view.overview(now)
  const { process } = view.stored.record.observation
  return {
    ...overview,
    wrapperProblem: process?.kind === 'exited' ? process.problem : null,
    efficiency: efficiencyInBrief(view, overview, now),
    findings: findingsOf(view, overview, now),
  }
}
