import { useRequest } from '../api/queries'
import { LogRow } from './LogRow'

const ROWS = 6

/** The log's last rows, under the charts. */
export function LogTail({ log, run, onOpen }: { log: number; run: string; onOpen(): void }) {
  const page = useRequest('logs.page', { log, count: ROWS }, { runs: [run] }).data
  if (!page || page.rows.length === 0) return null
  return (
    <section className="card log-tail" aria-label="End of the log">
      <button className="link-button" onClick={onOpen}>
        Open log
      </button>
      {page.rows.map((text, index) => (
        <div key={page.from + index} className="log-text clip">
          <LogRow text={text} />
        </div>
      ))}
    </section>
  )
}
