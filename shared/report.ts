// What the one file of a report holds. Its page draws it with the app's own components.
import type { Comparison } from './comparison'
import type { Section } from './layout'
import type { MediaContents, MediaItem, MediaSummary } from './media'
import type { Axis, Curve, DrawnAxis, RunDetail } from './model'

export const REPORT_ELEMENT = 'report-data'

export const REPORTED_FIELDS = [
  'id',
  'name',
  'state',
  'ending',
  'cause',
  'notes',
  'tags',
  'step',
  'totalSteps',
  'epoch',
  'totalEpochs',
  'elapsedSeconds',
  'headline',
  'results',
  'series',
  'settings',
] as const

export type ReportedRun = Pick<RunDetail, (typeof REPORTED_FIELDS)[number]> & {
  /** The log lines that show its ending, or else its last. */
  lines: string[]
  /** Empty unless its samples were asked for. */
  system: RunDetail['system']
  media: (MediaSummary & { items: MediaItem[] })[]
}

export interface Report {
  createdAt: number
  runs: ReportedRun[]
  /** Null for a single run. */
  comparison: Comparison | null
  axis: Axis
  sections: Section[]
  curves: (Curve & { axis: DrawnAxis })[]
  contents: MediaContents[]
  /** What was reduced or left out. */
  notes: string[]
}
