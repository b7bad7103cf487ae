// Writing to a terminal, or to whatever stands in its place.
import { eastAsianWidth } from 'get-east-asian-width'
import { createColors } from 'picocolors'
import { plainText } from '@shared/ansi'

export const usesColor =
  !process.env.NO_COLOR && !!process.stdout.isTTY && process.env.TERM !== 'dumb'
export const colors = createColors(usesColor)

/** A name or a cause comes from the user's files, and must not drive the terminal. */
export const harmless = (text: string): string => plainText(text).replace(/[\n\t]/g, ' ')

export function print(text: string): void {
  process.stdout.write(`${text}\n`)
}

export const jsonText = (value: unknown): string =>
  JSON.stringify(value, null, process.stdout.isTTY ? 2 : undefined)

export const printJson = (value: unknown): void => print(jsonText(value))

export function warn(text: string): void {
  statusLine.clear()
  process.stderr.write(`stepwatch: ${plainText(text)}\n`)
}

const warned = new Set<string>()

/** For a command that looks again and again. */
export function warnOnce(text: string): void {
  if (!warned.has(text)) warn(text)
  warned.add(text)
}

/** One line on stderr that is drawn over, if anyone is there to see it. */
export const statusLine = {
  isShown: false,
  /** Set while a question waits for its answer on that line. */
  isHeld: false,
  show(text: string): void {
    if (!process.stderr.isTTY || this.isHeld) return
    process.stderr.write(`\r\x1b[K${harmless(text).slice(0, (process.stderr.columns || 80) - 1)}`)
    this.isShown = true
  },
  clear(): void {
    if (this.isShown) process.stderr.write('\r\x1b[K')
    this.isShown = false
  },
}

/** Lines up cells that may hold colours. */
export function table(rows: string[][], indent = ''): string {
  const widthOf = (cell: string) => {
    const text = plainText(cell)
    return [...text].reduce((sum, letter) => sum + eastAsianWidth(letter.codePointAt(0)!), 0)
  }
  const widths =
    rows[0]?.map((_, column) =>
      rows.reduce((widest, row) => Math.max(widest, widthOf(row[column] ?? '')), 0),
    ) ?? []
  const line = (row: string[]) =>
    row.map((cell, column) => cell + ' '.repeat(widths[column]! - widthOf(cell))).join('  ')
  return rows.map((row) => (indent + line(row)).trimEnd()).join('\n')
}
