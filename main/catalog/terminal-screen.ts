/* oxlint-disable no-control-regex -- this file interprets terminal control characters */
// Turns raw log text into the rows that a terminal would end up showing, so that a bar which was
// redrawn ten thousand times is one row.
import { colorsOnly, plainText } from '@shared/ansi'

/** `bottom` is the lowest row that the cursor has reached. */
export interface Cursor {
  row: number
  bottom: number
}

/** How far above the bottom a program may still draw. */
export const SCREEN_HEIGHT = 100
const MAX_ROW_LENGTH = 16_384
const ESCAPE = 0x1b
const LF = 0x0a

const ROW_MOVES = /\n|\x1b\[(\d{0,3})[AF]/g
const MOVES = /\n|\x1b\[(\d{0,3})[AF]|\r|\x08+|\x1b\[2K/g
const LOOKS_LIKE_BAR = /%\||it\/s|s\/it|[━█]|\|\s+\|/

function move(cursor: Cursor, [control, rows]: RegExpExecArray): void {
  if (control === '\n') {
    cursor.bottom = Math.max(cursor.bottom, ++cursor.row)
  } else if (rows !== undefined) {
    cursor.row = Math.max(cursor.row - Number(rows || 1), cursor.bottom - SCREEN_HEIGHT, 0)
  }
}

export function cursorAfter(start: Cursor, bytes: Buffer): Cursor {
  const cursor = { ...start }
  if (!bytes.includes(ESCAPE)) {
    for (let at = bytes.indexOf(LF); at >= 0; at = bytes.indexOf(LF, at + 1)) cursor.row++
    return { row: cursor.row, bottom: Math.max(cursor.bottom, cursor.row) }
  }
  for (const control of bytes.toString('latin1').matchAll(ROW_MOVES)) move(cursor, control)
  return cursor
}

interface Row {
  text: string
  /**
   * A finished line of plain output. Processes that share a log can leave the cursor on one by
   * accident, so only an explicit erase removes it.
   */
  kept: string
}

export class TerminalScreen {
  private readonly rows = new Map<number, Row>()
  private atRowStart = false

  write(start: Cursor, text: string): void {
    const cursor = { ...start }
    let from = 0
    for (const control of text.matchAll(MOVES)) {
      this.print(cursor.row, text.slice(from, control.index))
      from = control.index + control[0].length
      if (control[0] === '\x1b[2K') this.rows.delete(cursor.row)
      if (control[0] === '\n') this.finish(cursor.row)
      this.atRowStart = true
      move(cursor, control)
    }
    this.print(cursor.row, text.slice(from))
  }

  row(number: number): string {
    const row = this.rows.get(number)
    return row ? colorsOnly(row.kept + row.text).trimEnd() : ''
  }

  private print(number: number, text: string): void {
    if (text === '') return
    const row = this.rows.get(number) ?? { text: '', kept: '' }
    this.rows.set(number, row)
    if (this.atRowStart && plainText(text) !== '') {
      row.text = ''
      this.atRowStart = false
    }
    if (row.text.length > MAX_ROW_LENGTH) return
    row.text += text
    if (row.text.length > MAX_ROW_LENGTH) row.text = `${row.text.slice(0, MAX_ROW_LENGTH)}…`
  }

  private finish(number: number): void {
    const row = this.rows.get(number)
    if (!row || row.text.trim() === '' || LOOKS_LIKE_BAR.test(row.text)) return
    row.kept = (row.kept + row.text).slice(0, MAX_ROW_LENGTH + 1)
    row.text = ''
  }
}
