// Searches the logs of many runs in short scans. The caller cancels by not asking for the next.
import type { Payload, Replies } from '@shared/contract'
import { excerpt } from '@shared/log-excerpt'
import type { LogMatches } from '@shared/run-table'
import type { Catalog } from '../../catalog/catalog'

const SCAN_MS = 60
const SHOWN_LINES = 3

function logsOfRun(catalog: Catalog, id: string): number[] {
  const own = catalog.streams.ofRun(id).filter(({ keepsText }) => keepsText)
  const joined = catalog.runs.get(id)?.choices.joined ?? []
  return [
    ...joined.flatMap((other) => logsOfRun(catalog, other)),
    ...own.map((stream) => stream.id),
  ]
}

export function searchLogs(
  catalog: Catalog,
  {
    runs,
    text,
    lines: shown = SHOWN_LINES,
    from = { run: 0, log: 0, row: 0 },
  }: Payload<'logs.searchRuns'>,
): Replies['logs.searchRuns'] {
  const deadline = performance.now() + SCAN_MS
  const matches: LogMatches[] = []
  let cursor = from
  while (cursor.run < runs.length) {
    const run = runs[cursor.run]!
    const log = logsOfRun(catalog, run)[cursor.log]
    if (log === undefined) {
      cursor = { run: cursor.run + 1, log: 0, row: 0 }
    } else {
      const { rows, next } = catalog.logs.search(log, text, cursor.row)
      const lines = rows
        .slice(0, shown)
        .map((row) => ({ row, text: excerpt(catalog.logs.page(log, row, 1).rows[0] ?? '', text) }))
      if (rows.length > 0) matches.push({ run, log, count: rows.length, lines })
      cursor = next === null ? { ...cursor, log: cursor.log + 1, row: 0 } : { ...cursor, row: next }
    }
    if (performance.now() > deadline) break
  }
  return { matches, next: cursor.run < runs.length ? cursor : null }
}
