// A selection's cells for a person, a spreadsheet, a document or a script.
import {
  formatAgo,
  formatDuration,
  formatPercent,
  formatSetting,
  formatValue,
} from '@shared/display'
import type { Setting, Value } from '@shared/model'
import type { CellKind, SelectedRow, Selection } from '@shared/selection'
import { csvCell, markdownRows, markdownText } from '@shared/table-text'
import { maskField, maskText } from '../model/secrets/masking'

const NON_FINITE = /^(NaN|-?Infinity)$/

const FORMATS: Record<CellKind, (cell: Setting) => string> = {
  text: (cell) => String(cell ?? ''),
  setting: formatSetting,
  metric: (cell) => formatValue(cell as Value | null),
  share: (cell) => formatPercent(cell as number | null),
  seconds: (cell) => formatDuration(cell as number | null),
  time: (cell) => formatAgo(cell as number | null, Date.now()),
}

/** Rounded. A test number that stands in for a validation one says so. */
export const cellWords = ({ columns }: Selection, { cells, testColumns }: SelectedRow): string[] =>
  columns.map(
    ({ name, kind }, at) =>
      (testColumns?.includes(name) ? 'test ' : '') + FORMATS[kind](cells[at]!),
  )

export const cellsByName = ({ columns }: Selection, { cells, testColumns }: SelectedRow) => ({
  ...Object.fromEntries(columns.map(({ name }, at) => [name, cells[at]!])),
  ...(testColumns && { testColumns }),
})

/** As in an export, secrets are masked and times are ISO 8601. */
export function forHandingOver({ columns, rows, ...rest }: Selection): Selection {
  const safe = (cell: Setting, at: number) => {
    const { name, kind } = columns[at]!
    if (kind === 'time' && cell !== null) return new Date(cell as number).toISOString()
    return typeof cell === 'string' ? maskField(name.replace(/^setting[.:]/, ''), cell) : cell
  }
  return {
    ...rest,
    columns: columns.map(({ name, kind }) => ({
      name: maskText(name),
      kind: kind === 'time' ? 'text' : kind,
    })),
    rows: rows.map((row) => ({ ...row, name: maskText(row.name), cells: row.cells.map(safe) })),
  }
}

/** With all digits. */
export function csvOf(selection: Selection): string {
  const { columns, rows } = forHandingOver(selection)
  const hasTests = rows.some(({ testColumns }) => testColumns)
  const heading = [...columns.map(({ name }) => name), ...(hasTests ? ['test_columns'] : [])]
  const lines = rows.map(({ cells, testColumns = [] }) => [
    ...cells.map((cell) => (NON_FINITE.test(String(cell)) ? Number(cell) : cell)),
    ...(hasTests ? [testColumns.join(' ')] : []),
  ])
  return [heading, ...lines].map((row) => row.map(csvCell).join(',')).join('\n')
}

export function markdownOf(selection: Selection): string {
  const safe = forHandingOver(selection)
  return markdownRows(
    safe.columns.map(({ name }) => markdownText(name)),
    safe.rows.map((row) => cellWords(safe, row).map(markdownText)),
    safe.columns.map(({ kind }) => kind !== 'text'),
  ).join('\n')
}

/** Puts `id` and `name` first, unless one of them has been given a place. */
export function withIdentity(selection: Selection): Selection {
  const { columns, rows } = selection
  if (columns.some(({ name }) => name === 'id' || name === 'name')) return selection
  return {
    ...selection,
    columns: [{ name: 'id', kind: 'text' }, { name: 'name', kind: 'text' }, ...columns],
    rows: rows.map((row) => ({ ...row, cells: [row.id, row.name, ...row.cells] })),
  }
}
