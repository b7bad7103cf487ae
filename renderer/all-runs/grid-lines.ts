// The lines of the table of all runs. Until the page asks for all ids, it has only the first ones.
import type { TableGroup, TableRow } from '@shared/run-table'

/** A run, or the heading of a group. */
export type GridLine = { key: string } & ({ row: TableRow } | { group: TableGroup })

/** Picks some runs. Undefined while the page lacks some of them. */
export type IdsIn = (lines: (GridLine | undefined)[], groups: TableGroup[]) => string[] | undefined

/** A line is undefined while nothing is known of it. */
export function linesOf(groups: TableGroup[], folded: string[]): (GridLine | undefined)[] {
  return groups.flatMap((group) => {
    const { label, count, ids, rows } = group
    const heading = label === null ? [] : [{ key: label, group }]
    if (label !== null && folded.includes(label)) return heading
    const own = Array.from({ length: count }, (_, at) => {
      const row = rows[at] ?? (ids && { id: ids[at]!, cells: [] })
      return row && { key: `${row.id} ${label}`, row }
    })
    return [...heading, ...own]
  })
}

/** Undefined if the reply has only some of them. */
export const idsOfGroup = ({ ids, rows, count }: TableGroup): string[] | undefined =>
  ids ?? (rows.length === count ? rows.map(({ id }) => id) : undefined)

/** A run with two tags is in two groups, and here once. */
export function idsOfGroups(groups: TableGroup[]): string[] | undefined {
  const lists = groups.map(idsOfGroup)
  return lists.every((ids) => ids !== undefined) ? [...new Set(lists.flat())] : undefined
}

export const idsOfLine = (line: GridLine | undefined): string[] | undefined =>
  line && ('row' in line ? [line.row.id] : idsOfGroup(line.group))

/** Of the runs among the lines. Undefined if a line is not known. */
export const idsOfRows = (lines: (GridLine | undefined)[]): string[] | undefined =>
  lines.every((line) => line !== undefined)
    ? lines.flatMap((line) => ('row' in line ? line.row.id : []))
    : undefined
