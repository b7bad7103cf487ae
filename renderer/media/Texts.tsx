// Logged text and tables. Whatever they hold is drawn as text.
import { useMemo, useState } from 'react'
import { formatCount, formatValue, plural } from '@shared/display'
import type { Cell, MediaKind, Table } from '@shared/media'
import { Icon } from '../ui/Icon'
import { useLoaded } from './contents'
import type { LoadedItem, MediaViewProps } from './media-view'

const MOST_ITEMS = 2000
const PAGE_ROWS = 100
const MOST_CHARACTERS = 100_000
const NOTHING: LoadedItem[] = []

const collator = new Intl.Collator('en', { numeric: true })

/** Numbers come before text, and empty cells last. */
function compareCells(a: Cell | undefined, b: Cell | undefined): number {
  const rankOf = (cell: Cell | undefined) =>
    typeof cell === 'number' ? 0 : typeof cell === 'string' ? 1 : 2
  if (typeof a === 'number' && typeof b === 'number') return a - b
  return rankOf(a) - rankOf(b) || collator.compare(String(a), String(b))
}

/** Tables of several steps need not have the same columns. */
function joined(kind: MediaKind, items: LoadedItem[], withSteps: boolean): Table {
  const tables = items.flatMap(({ step, text }) =>
    text === undefined
      ? []
      : {
          step,
          ...(kind === 'table'
            ? (JSON.parse(text) as Table)
            : { columns: ['Text'], rows: [[text]] }),
        },
  )
  const columns =
    tables.length === 1
      ? tables[0]!.columns
      : [...new Set(tables.flatMap((table) => table.columns))]
  const rows = tables.flatMap((table) => {
    const places = columns.map((name, at) =>
      table.columns[at] === name ? at : table.columns.indexOf(name),
    )
    return table.rows.map((row) => [
      ...(withSteps ? [table.step] : []),
      ...places.map((at) => row[at] ?? null),
    ])
  })
  return { columns: withSteps ? ['Step', ...columns] : columns, rows }
}

const textOf = (cell: Cell) =>
  typeof cell !== 'number'
    ? cell?.slice(0, MOST_CHARACTERS)
    : Number.isInteger(cell)
      ? String(cell)
      : formatValue(cell, 6)

export function Texts({ title, kind, items, shown }: MediaViewProps) {
  const [search, setSearch] = useState('')
  const [hasAllSteps, setHasAllSteps] = useState(false)
  const [order, setOrder] = useState<{ column: string; sign: 1 | -1 } | null>(null)
  const [limit, setLimit] = useState(PAGE_ROWS)
  const all = useLoaded(hasAllSteps ? items.slice(-MOST_ITEMS) : NOTHING)
  const { columns, rows } = useMemo(
    () => joined(kind, hasAllSteps ? all : shown, hasAllSteps),
    [kind, hasAllSteps, all, shown],
  )
  const matching = useMemo(() => {
    const wanted = search.toLowerCase()
    const found = rows.filter((row) =>
      row.some((cell) =>
        String(cell ?? '')
          .toLowerCase()
          .includes(wanted),
      ),
    )
    const at = order ? columns.indexOf(order.column) : -1
    return at < 0 ? found : found.sort((a, b) => order!.sign * compareCells(a[at], b[at]))
  }, [columns, rows, search, order])

  const heading = (column: string, at: number) => {
    const sign = order?.column === column ? order.sign : null
    return (
      <th key={at} aria-sort={sign ? (sign > 0 ? 'ascending' : 'descending') : undefined}>
        <button
          className="row"
          onClick={() => setOrder(sign === -1 ? null : { column, sign: sign ? -1 : 1 })}
        >
          {column} {sign && <Icon name={sign > 0 ? 'up' : 'down'} />}
        </button>
      </th>
    )
  }
  return (
    <>
      <div className="row">
        <input
          className="field"
          type="search"
          aria-label={`Search ${title}`}
          placeholder="Search"
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
        {items.length > shown.length && (
          <label className="row">
            <input
              type="checkbox"
              checked={hasAllSteps}
              onChange={(event) => setHasAllSteps(event.target.checked)}
            />
            {items.length > MOST_ITEMS ? `The last ${formatCount(MOST_ITEMS)}` : 'All steps'}
          </label>
        )}
        <span className="grow" />
        {(rows.length > 1 || search) && (
          <span className="muted">
            {search && `${formatCount(matching.length)} of `}
            {plural(rows.length, 'row')}
          </span>
        )}
      </div>
      <div className="logged-table" tabIndex={0} role="group" aria-label={`Rows of ${title}`}>
        <table>
          {(kind === 'table' || rows.length > 1) && (
            <thead>
              <tr>{columns.map(heading)}</tr>
            </thead>
          )}
          <tbody>
            {matching.slice(0, limit).map((row, index) => (
              <tr key={index}>
                {row.map((cell, at) => (
                  <td key={at} className={typeof cell === 'number' ? 'number' : undefined}>
                    {textOf(cell)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
        {matching.length > limit && (
          <button className="link-button" onClick={() => setLimit(limit * 3)}>
            Show more
          </button>
        )}
      </div>
    </>
  )
}
