import type { Pattern, Split } from '@shared/model'
import type { Correction } from '@shared/reading'
import type { Zone } from '../model/digest'
import type { Point } from '../model/points'
import type { Mark } from '../model/stream'
import type { ReadLine } from './evidence/read-line'

export type LineOutcome = 'placed' | 'result' | 'unread'

/** What a format may know beyond its bytes. */
export interface ReadContext {
  /** The split that the file's place implies. */
  split: Split | null
  marks: Mark[]
  /** The marks say when Stepwatch saw the bytes, so times in the text are better. */
  marksAreArrivals: boolean
  patterns: Pattern[]
  corrections: Correction[]
  /** Told of every line with numbers. */
  onLine?(line: ReadLine, offset: number, outcome: LineOutcome): void
  /** Corrects the stamps that print no time zone. */
  zone?: Zone
  /** Whether an earlier version of a rewritten file held this very point. */
  wasRead(key: string, point: Point): boolean
}
