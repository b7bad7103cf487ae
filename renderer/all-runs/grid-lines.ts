// The lines of the table of all runs, of which the page has only those near the view.
import { placeGroups, type TableGroup, type TableRow } from '@shared/run-table'

/** A run, or the heading of a group. */
export type GridLine = { key: string } & ({ row: TableRow } | { group: TableGroup })

/** A line is undefined while nothing is known of it. */
export function linesOf(groups: TableGroup[], folded: string[]): (GridLine | undefined)[] {
  const { places, lineCount } = placeGroups(groups, folded)
  const lines = Array<GridLine | undefined>(lineCount).fill(undefined)
  groups.forEach((group, at) => {
    const { label, ids = [], rows, skipped = 0 } = group
    const { firstLine, isFolded } = places[at]!
    if (label !== null) lines[firstLine - 1] = { key: label, group }
    if (isFolded) return
    const put = (row: TableRow, index: number) =>
      (lines[firstLine + index] = { key: `${row.id} ${label}`, row })
    ids.forEach((id, index) => put({ id, cells: [] }, index))
    rows.forEach((row, index) => put(row, skipped + index))
  })
  return lines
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
