// Cells of the tables that are handed to other programs.
import type { Setting } from './model'

/** A leading apostrophe keeps a spreadsheet from running text as a formula. */
export function csvCell(value: Setting): string {
  if (typeof value !== 'string') return String(value ?? '')
  const text = /^(\s*[=+\-@]|[\t\r\n])/.test(value) ? `'${value}` : value
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text
}

export const markdownText = (text: string): string =>
  text.replace(/\s+/g, ' ').replace(/[\\`*_[\]<>|~&$#!]/g, '\\$&')

/** The cells are Markdown already. */
export function markdownRows(heading: string[], rows: string[][], isNumeric: boolean[]): string[] {
  const rule = isNumeric.map((right) => (right ? '--:' : ':--'))
  return [heading, rule, ...rows].map((row) => `| ${row.join(' | ')} |`)
}
