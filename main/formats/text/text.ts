import type { FormatReader } from '../format'
import { LONG_LINE_WARNING, splitLines, type LineState } from '../lines'
import { guarded } from '../placement/recorder'
import { withoutBinaryNoise } from './binary-noise'
import { LogReader } from './log-reader'
import { emptyLogState, type LogState } from './log-state'

interface TextState {
  lines: LineState
  log: LogState
}

/** Whatever a trainer prints. */
export const text: FormatReader<TextState> = {
  recognizes: (head) => head.text !== null,
  start: () => ({ lines: { isSkipping: false }, log: emptyLogState() }),

  reopen({ log }) {
    log.placer.hasBegun = false
  },

  read(state, bytes, offset, recorder) {
    const reader = new LogReader(state.log, recorder)
    return splitLines(state.lines, bytes, {
      line: (line, start) =>
        guarded(recorder, () => reader.line(withoutBinaryNoise(line), offset + start)),
      tooLong: () => recorder.warn('line', LONG_LINE_WARNING),
    })
  },

  finish(state, rest, offset, recorder) {
    const reader = new LogReader(state.log, recorder)
    recorder.isGuessing = rest.length > 0
    reader.line(withoutBinaryNoise(rest.toString()), offset)
    reader.end()
  },
}

/** Read as any log is, but a trainer that resumes may write the file anew with its old rows. */
export const jsonLines: FormatReader<TextState> = {
  ...text,
  reopen: undefined,

  recognizes({ name, text: start }) {
    if (start === null) return false
    const isOneObjectPerLine = /^\{.*\}\s*\n\s*\{/.test(start)
    const isOneRow = /^\{[^[\n]*\}\s*$/.test(start)
    return (
      /\.(jsonl|ndjson)$/.test(name) || (name.endsWith('.json') && (isOneObjectPerLine || isOneRow))
    )
  },
}
