import { DEFAULT_MEDIA_BUDGET } from '@shared/media'
import type { RunDetail } from '@shared/model'
import { checkpointsOf } from './checkpoints'
import { earlierLaunchesOf } from './earlier-launches'
import { efficiencyInBrief } from './efficiency/efficiency'
import { findingsOf } from './findings/findings'
import { notesOnMedia } from './media-notes'
import { filesOf } from './run-files'
import type { RunView } from './run-view'

/** A run's overview, with what takes a closer look at its curves. */
export function detailOf(view: RunView, now: number): RunDetail {
  const overview = view.overview(now)
  const { process, schedule, submission } = view.stored.record.observation
  const media = view.stored.media()
  const { mediaBudget = DEFAULT_MEDIA_BUDGET } = view.stored.record.choices
  const mediaNotes = notesOnMedia(view.stored, media, mediaBudget)
  return {
    ...overview,
    warnings: [...overview.warnings, ...mediaNotes],
    media,
    mediaBudget,
    mediaNotes,
    fileList: filesOf(view),
    candidateFiles: (view.stored.document(overview.id, 'candidates') ?? []).filter(
      (path) => !view.stored.isRead(path),
    ),
    checkpoints: checkpointsOf(view),
    earlierLaunches: earlierLaunchesOf(view),
    hasCode: view.code() !== null,
    wrapperProblem: process?.kind === 'exited' ? process.problem : null,
    retryNotes: schedule?.notes ?? [],
    submission: submission ?? null,
    efficiency: efficiencyInBrief(view, overview, now),
    findings: findingsOf(view, overview, now),
  }
}
