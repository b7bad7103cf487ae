// The lines of the table of all runs. There may be tens of thousands, so one is made only when asked for.
import { idsOfGroup, type TableGroup, type TableRow } from '@shared/run-table'

/** A run, or the heading of a group. */
export type GridLine = { key: string; ids: string[] } & (
  { row: TableRow } | { group: string; means: TableGroup['means'] }
)

interface Section {
  group: TableGroup
  ids: string[]
  isFolded: boolean
  /** The line of its first run, after its heading if it has one. */
  first: number
}

export class GridLines {
  readonly length: number
  private readonly sections: Section[]

  constructor(groups: TableGroup[], folded: string[]) {
    let length = 0
    this.sections = groups.map((group) => {
      const ids = idsOfGroup(group)
      const isFolded = group.label !== null && folded.includes(group.label)
      const first = length + Number(group.label !== null)
      length = first + (isFolded ? 0 : ids.length)
      return { group, ids, isFolded, first }
    })
    this.length = length
  }

  /** A row that was not sent has no cells. */
  at(index: number): GridLine {
    const { group, ids, first } = this.sections.findLast((one) => one.first - 1 <= index)!
    const { label, rows, means } = group
    if (index < first) return { key: label!, ids, group: label!, means }
    const id = ids[index - first]!
    return { key: `${id} ${label}`, ids: [id], row: rows[index - first] ?? { id, cells: [] } }
  }

  slice(from: number, end: number): GridLine[] {
    const length = Math.min(end, this.length) - from
    return Array.from({ length }, (_, at) => this.at(from + at))
  }

  /** -1 if no line has the key. */
  indexOf(key: string | null): number {
    const [id = ''] = key?.split(' ') ?? []
    for (const { group, ids, isFolded, first } of key === null ? [] : this.sections) {
      if (key === group.label) return first - 1
      const at = !isFolded && key === `${id} ${group.label}` ? ids.indexOf(id) : -1
      if (at >= 0) return first + at
    }
    return -1
  }
}
