import { useEffect, useRef, useState, type FormEvent } from 'react'
import type { Replies } from '@shared/contract'
import { formatCount, plural, fullName } from '@shared/display'
import type { LogMatches } from '@shared/run-table'
import { request } from '../api/bridge'
import { useRuns } from '../api/runs'
import { LogRow } from '../log/LogRow'
import { openLog } from '../route'
import { paletteColor } from '@shared/charts/palette'
import { ProgressBar } from '../ui/ProgressBar'
import { toastError } from '../ui/Toasts'
import { select } from './selection'

const MAX_SHOWN = 200

interface Scan {
  text: string
  matches: LogMatches[]
  scanned: number
  total: number
  isRunning: boolean
}

function added(matches: LogMatches[], found: LogMatches): LogMatches[] {
  const last = matches.at(-1)
  if (last?.log !== found.log) return [...matches, found]
  return matches.with(-1, { ...last, count: last.count + found.count })
}

function describeScan({ matches, scanned, total }: Scan): string {
  const lines = matches.reduce((sum, { count }) => sum + count, 0)
  const runs = new Set(matches.map(({ run }) => run)).size
  const reach =
    scanned < total
      ? `${formatCount(scanned)} of ${formatCount(total)}`
      : `all ${formatCount(total)}`
  return `${plural(lines, 'line')} in ${plural(runs, 'run')}; ${reach} searched`
}

export function LogSearchTab({ runs }: { runs: string[] }) {
  const byId = useRuns((state) => state.byId)
  const [text, setText] = useState('')
  const [scan, setScan] = useState<Scan | null>(null)
  const current = useRef(0)
  useEffect(() => () => void current.current++, [])

  function cancel() {
    current.current++
    setScan((last) => last && { ...last, isRunning: false })
  }

  async function search(event: FormEvent) {
    event.preventDefault()
    const own = ++current.current
    let matches: LogMatches[] = []
    let next: Replies['logs.searchRuns']['next'] = { run: 0, log: 0, row: 0 }
    try {
      while (own === current.current) {
        setScan({
          text,
          matches,
          scanned: next?.run ?? runs.length,
          total: runs.length,
          isRunning: !!next,
        })
        if (!next) return
        const reply: Replies['logs.searchRuns'] = await request('logs.searchRuns', {
          runs,
          text,
          from: next,
        })
        matches = reply.matches.reduce(added, matches)
        next = reply.next
      }
    } catch (error) {
      cancel()
      toastError(error)
    }
  }

  return (
    <div className="log-search-tab">
      <form className="row" onSubmit={search}>
        <input
          className="field"
          type="search"
          required
          aria-label="Text to find in the logs"
          placeholder={`Text to find in the logs of ${plural(runs.length, 'run')}`}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        <button className="button primary">Search</button>
        {scan?.isRunning && (
          <button type="button" className="button" onClick={cancel}>
            Cancel
          </button>
        )}
        <span className="muted grow clip" role="status">
          {scan && describeScan(scan)}
        </span>
        {!!scan?.matches.length && (
          <button
            type="button"
            className="link-button"
            onClick={() => select(scan.matches.map(({ run }) => run))}
          >
            Select these runs
          </button>
        )}
      </form>
      {scan?.isRunning && (
        <ProgressBar share={scan.scanned / scan.total} color="var(--accent)" label="Search" />
      )}
      {scan?.matches.slice(0, MAX_SHOWN).map(({ run, log, count, lines }) => (
        <section key={log} className="card log-matches">
          <div className="row">
            <span className="dot" style={{ background: paletteColor(byId.get(run)?.color ?? 0) }} />
            <strong className="clip name">{fullName(byId.get(run) ?? { name: '' })}</strong>
            <span className="muted">{plural(count, 'line')}</span>
          </div>
          {lines.map(({ row, text: line }) => (
            <button key={row} className="log-text clip" onClick={() => openLog(run, { log, row })}>
              <span className="muted">{row + 1}</span> <LogRow text={line} wanted={scan.text} />
            </button>
          ))}
        </section>
      ))}
      {scan && scan.matches.length > MAX_SHOWN && (
        <p className="muted">
          The first {MAX_SHOWN} logs are shown. Filter the runs to see others.
        </p>
      )}
    </div>
  )
}
