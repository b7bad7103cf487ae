// What insight is given of a run. The monitor fills it from the catalog.
import type { Rule } from '@shared/findings'
import type { NamedExpression } from '@shared/layout'
import type { MediaSummary } from '@shared/media'
import type { FactValues } from '@shared/model'
import type { Regrouping } from '@shared/run-files'
import type { RunDocuments } from '../model/documents'
import type { RunRecord } from '../model/run'
import type { SourceTraits } from '../model/source-traits'
import type { Stream } from '../model/stream'
import type { RunContents } from './series/joins'
import type { ChunksOf } from './series/parts'

export interface StoredContents extends RunContents {
  record: RunRecord
  source: SourceTraits
  /** The runs that were joined to it, in order. */
  earlier: StoredContents[]
}

export interface StoredRun extends StoredContents {
  /** Default facts, for a run that states none of its own. */
  defaults: FactValues
  chunksOf: ChunksOf
  rules(): Rule[]
  /** Those of its project. */
  expressions(): NamedExpression[]
  /** The launched run that started it as one of several jobs, and the ids of those that it started. */
  launcher(): RunRecord | null
  jobs(): string[]
  /** Whether any run reads this file of its host. */
  isRead(path: string): boolean
  media(): MediaSummary[]
  regrouping(): Regrouping | null
  /** Of the run itself, of one that was joined to it, or of its launcher. */
  document<Kind extends keyof RunDocuments>(
    runId: string,
    kind: Kind,
  ): RunDocuments[Kind] | undefined
  /** When the scheduler last said that the run's job is running; null if it says otherwise now. */
  jobSeenRunningAt?(): number | null
  /** From the line at one offset to the line at another. NaN if nothing tells. */
  secondsBetween?(log: Stream, from: number, to: number): number
  lastLines(log: number, count: number): string[]
  logText(log: number, from: number, to: number): string
}

/** The runs that were joined to it, in order, and then itself. */
export const withEarlier = (run: StoredContents): StoredContents[] => [
  ...run.earlier.flatMap(withEarlier),
  run,
]
