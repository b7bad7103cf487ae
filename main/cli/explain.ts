// What `stepwatch inspect --explain` prints.
import { formatCount, plural } from '@shared/display'
import type { ExplainedKind, Explanation } from '@shared/reading'
import { shorten } from '../model/shorten'
import { harmless } from './terminal'

const MAX_UNREAD_KINDS = 20
const MAX_NUMBERS = 40
const MAX_TEMPLATE = 160
const MAX_NAME = 40

function kindReport(
  { id, template, count, numbers }: ExplainedKind,
  namesNumbers: boolean,
): string {
  const rows = numbers
    .slice(0, MAX_NUMBERS)
    .map(({ example, takenFor, name, why }, slot) => [
      ...(namesNumbers ? [`${id}:${slot}`] : []),
      example,
      takenFor,
      shorten(name, MAX_NAME),
      why,
    ])
  const width = (column: number) => Math.max(...rows.map((row) => row[column]!.length))
  const lines = rows.map(
    (row) =>
      `    ${row
        .map((cell, column) => cell.padEnd(width(column)))
        .join('  ')
        .trimEnd()}`,
  )
  if (numbers.length > MAX_NUMBERS) lines.push(`    and ${numbers.length - MAX_NUMBERS} more`)
  return [`  ${formatCount(count)} × ${shorten(template, MAX_TEMPLATE)}`, ...lines]
    .map(harmless)
    .join('\n')
}

/** Of the kinds that gave nothing, only the most frequent are listed. `--json` has more. */
export function explanationReport(
  name: string,
  { kinds, omitted, isWhole }: Explanation,
  namesNumbers = false,
): string {
  const report = (kind: ExplainedKind) => kindReport(kind, namesNumbers)
  const read = kinds.filter(({ isRead }) => isRead)
  const unread = kinds
    .filter(({ isRead, count }) => !isRead && count > 1)
    .slice(0, MAX_UNREAD_KINDS)
  const left = kinds.length + omitted - read.length - unread.length
  return [
    `How ${harmless(name)} was read${isWhole ? '' : ', with the counts of its start and its end'}`,
    ...read.map(report),
    ...(unread.length > 0 ? ['Not charted', ...unread.map(report)] : []),
    ...(left > 0 ? [`And ${plural(left, 'rarer kind')} of line with numbers, not charted.`] : []),
    ...(kinds.length === 0 ? ['No line of it holds a number.'] : []),
  ].join('\n\n')
}
