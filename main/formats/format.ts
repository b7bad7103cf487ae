import type { Recorder } from './placement/recorder'

/**
 * Turns bytes into readings. A format keeps all that it remembers in `State`, which must be plain
 * data (objects, arrays, Maps, numbers, strings), because it is saved with every commit.
 */
export interface Format<State = unknown> {
  id: string
  /** The raw text is kept in the catalog, to be shown and read again. */
  keepsText: boolean
  /** How much to read at a time, for a format that is faster than text. */
  sliceBytes?: number
  /**
   * What a replaced or rewritten file holds:
   * - `news`: only new output, as a rotated log does.
   * - `history`: the old rows again and perhaps more; those already read are skipped.
   * - `document`: the same, and it can only be read whole.
   */
  rewriteHolds: 'news' | 'history' | 'document'
  start(): State
  /** Reads every whole line or record, and returns how many bytes those took. */
  read(state: State, bytes: Buffer, offset: number, recorder: Recorder): number
  /** Reads the unfinished rest as if the file ended here. It works on a copy of the state. */
  finish?(state: State, rest: Buffer, offset: number, recorder: Recorder): void
  /** Whether a file that starts so needs the one that it was rotated from to be understood. */
  lacksHeader?(start: Buffer): boolean
  /** A new generation of the file begins. */
  reopen?(state: State): void
}
