import './files.css'
import { formatBytes, formatValue, plural } from '@shared/display'
import type { RunDetail } from '@shared/model'
import { describePlace } from '@shared/run-file-words'
import type { Checkpoint } from '@shared/run-files'
import { useRequest } from '../api/queries'
import { CopyPath, shortener } from './CopyPath'

const RECHECK_MS = 30_000

function describeAll(checkpoints: Checkpoint[]): string {
  const kept = checkpoints.filter(({ exists }) => exists)
  const gone = checkpoints.filter(({ exists }) => exists === false).length
  if (kept.length + gone === 0)
    return 'As the run named them. Their disk cannot be looked at from here.'
  const bytes = kept.reduce((sum, one) => sum + (one.bytes ?? 0), 0)
  const rest =
    gone > 0 ? ` ${gone} more ${gone === 1 ? 'was' : 'were'} deleted or written over.` : ''
  return `${plural(kept.length, 'checkpoint')} on the disk, ${formatBytes(bytes)} in all.${rest}`
}

export function CheckpointsTab({ run }: { run: RunDetail }) {
  useRequest('runs.checkCheckpoints', { run: run.id }, { refetchInterval: RECHECK_MS })
  const { checkpoints } = run
  const short = shortener(
    run,
    checkpoints.map(({ path }) => path),
  )
  const key = checkpoints.find(({ metric }) => metric)?.metric?.key
  return (
    <div className="files-tab">
      <section className="card" aria-label="Checkpoints">
        <p>{describeAll(checkpoints)}</p>
        <table className="file-table">
          <thead>
            <tr>
              <th>Checkpoint</th>
              <td />
              <th className="numeric">Saved at</th>
              {key && <th className="numeric name">{key}</th>}
              <th className="numeric">Size</th>
            </tr>
          </thead>
          <tbody>
            {checkpoints.toReversed().map((one) => (
              <tr key={one.path} className={one.exists === false ? 'muted' : undefined}>
                <td>
                  <CopyPath path={one.path} shown={short(one.path)} />
                </td>
                <td className="marks">
                  {one.best && <span className="badge succeeded">Best</span>}
                  {one.latest && <span className="badge latest">Latest</span>}
                  {one.exists === false && <span className="badge">Gone</span>}
                </td>
                <td className="numeric">{describePlace(one) || formatValue(null)}</td>
                {key && <td className="numeric">{formatValue(one.metric?.value ?? null)}</td>}
                <td className="numeric">
                  {one.bytes === null ? formatValue(null) : formatBytes(one.bytes)}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </section>
    </div>
  )
}
