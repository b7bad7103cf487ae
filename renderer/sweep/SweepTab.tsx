import './sweep.css'
import { useMemo, type ReactNode } from 'react'
import type { Column, RunTable } from '@shared/run-table'
import type { Sweep } from '@shared/sweep'
import { lookOfColumn } from '../all-runs/columns'
import { metricColumns } from '../all-runs/ColumnsDialog'
import { changeTableView, useTableView } from '../all-runs/table-view'
import { useRequest } from '../api/queries'
import { heatColor, heatScale } from '../charts/heat-colors'
import { Effects } from './Effects'
import { ParallelCoordinates } from './ParallelCoordinates'
import { SettingsMap } from './SettingsMap'

const MOST_AXES = 8
/** The lightest colour is too faint for a thin line on white. */
const LINE_SHARES = { from: 0.12, span: 0.76 }

function Views({ sweep, runs }: { sweep: Sweep; runs: string[] }) {
  const wanted = [
    ...sweep.settings.slice(0, MOST_AXES).map((id): Column => `setting:${id}`),
    sweep.column!,
  ]
  const { data } = useRequest('runs.table', { runs, columns: wanted }, { runs })
  const { direction } = sweep
  const view = useMemo(() => {
    const rows = data?.groups[0]!.rows.filter(({ cells }) => typeof cells.at(-1) === 'number') ?? []
    const scale = heatScale(rows.map(({ cells }) => Number(cells.at(-1))))
    const shareOf = (value: number) =>
      direction === 'lower' ? 1 - scale.shareOf(value) : scale.shareOf(value)
    const colorOf = (value: number) =>
      `rgb(${heatColor(LINE_SHARES.from + LINE_SHARES.span * shareOf(value)).join(' ')} / 75%)`
    return { columns: data?.columns ?? [], rows, shareOf, colorOf }
  }, [data, direction])
  return (
    <>
      <div className="sweep-cards">
        <Effects sweep={sweep} />
        {view.columns.length > 2 && <SettingsMap {...view} />}
      </div>
      {view.rows.length > 0 && <ParallelCoordinates {...view} />}
    </>
  )
}

interface Props {
  table: RunTable
  runs: string[]
  /** The table of the runs that the brushes keep. */
  children: ReactNode
}

/** Which setting matters, for the runs that the filter lets through. */
export function SweepTab({ table, runs, children }: Props) {
  const offered = metricColumns(table)
  const chosen = useTableView((view) => view.swept)
  const column = offered.find((one) => one === chosen)
  const { data: sweep, error } = useRequest('runs.sweep', { runs, column }, { runs })
  if (!sweep) return error && <p className="bad">{error}</p>
  return (
    <div className="sweep-tab">
      <section className="card sweep-answer" aria-label="Which setting matters">
        <div className="grow name">
          <p role="status">{sweep.answer}</p>
          {sweep.cautions.length > 0 && <p className="muted">{sweep.cautions.join(' ')}</p>}
        </div>
        {sweep.column && (
          <select
            aria-label="Metric"
            value={sweep.column}
            onChange={({ target }) => changeTableView({ swept: target.value as Column })}
          >
            {[...new Set([...offered, sweep.column])].map((one) => (
              <option key={one} value={one}>
                {lookOfColumn(one).label}
              </option>
            ))}
          </select>
        )}
      </section>
      {sweep.settings.length > 0 && <Views sweep={sweep} runs={sweep.runs} />}
      {children}
    </div>
  )
}
