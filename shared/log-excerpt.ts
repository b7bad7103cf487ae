import { plainText } from './ansi'

const CONTEXT_BEFORE = 60
const LINE_LENGTH = 240

/** The part of a log's row around what was searched for. */
export function excerpt(row: string, wanted: string): string {
  const line = plainText(row)
  const found = line.toLowerCase().indexOf(wanted.toLowerCase())
  const start = Math.max(0, found - CONTEXT_BEFORE)
  const end = start + LINE_LENGTH
  return (start > 0 ? '…' : '') + line.slice(start, end) + (end < line.length ? '…' : '')
}
