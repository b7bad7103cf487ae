import type { FormatTraits } from '../model/format-traits'
import type { Recorder } from './placement/recorder'

/** The start of a file, unpacked. */
export interface FileHead {
  /** In lower case, without `.gz`. */
  name: string
  bytes: Buffer
  /** Decoded, without leading space. Null if the file is binary. */
  text: string | null
}

/**
 * Turns bytes into readings. It keeps all that it remembers in `State`, which must be plain data
 * (objects, arrays, Maps, numbers, strings), because it is saved with every commit.
 */
export interface FormatReader<State = unknown> {
  /** How much to read at a time, for a format that is faster than text. */
  sliceBytes?: number
  /** Left out by a format that only a source or a file's exact name selects. */
  recognizes?(head: FileHead): boolean
  start(): State
  /** Reads every whole line or record, and returns how many bytes those took. */
  read(state: State, bytes: Buffer, offset: number, recorder: Recorder): number
  /** Reads the unfinished rest as if the file ended here. It works on a copy of the state. */
  finish?(state: State, rest: Buffer, offset: number, recorder: Recorder): void
  /** Whether a file with this start needs the header of the file that it was rotated from. */
  lacksHeader?(start: Buffer): boolean
  /** A new generation of the file begins. */
  reopen?(state: State): void
}

export interface Format extends FormatTraits, FormatReader {
  id: string
}
