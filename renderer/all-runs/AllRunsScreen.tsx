import './all-runs.css'
import { useMemo, useRef, useState } from 'react'
import { formatCount, plural } from '@shared/display'
import { idsOfGroup, type Column, type RunTable } from '@shared/run-table'
import { useRequest } from '../api/queries'
import { useRuns } from '../api/runs'
import { useCommands } from '../commands/commands'
import { Scatter } from '../compare/Scatter'
import { RunActions } from '../curate/RunActions'
import { useProject } from '../sidebar/project'
import { clearBrushes, useBrushedTable } from '../sweep/brushes'
import { SweepTab } from '../sweep/SweepTab'
import { EmptyState, Loading } from '../ui/EmptyState'
import { PointedProblem } from '../ui/PointedProblem'
import { Tabs } from '../ui/Tabs'
import { Welcome } from '../welcome/Welcome'
import { ChartTab } from './ChartTab'
import { lookOfColumn } from './columns'
import { ColumnsDialog, settingColumns } from './ColumnsDialog'
import { LogSearchTab } from './LogSearchTab'
import { RunGrid } from './RunGrid'
import { selectNone, useSelection } from './selection'
import { changeTableView, useTableView, type TableTab } from './table-view'
import { ViewsDialog } from './ViewsDialog'

const TAB_LABELS: Record<TableTab, string> = {
  table: 'Table',
  chart: 'Chart',
  sweep: 'Sweep',
  scatter: 'Scatter',
  logs: 'Search logs',
}
/** They fill a tall screen, so the top of the table needs no second request. */
const FIRST_ROWS = 60
const GROUPINGS: Column[] = ['project', 'tags', 'folder', 'state', 'host']

const NO_IDS = new Set<string>()
/** A reply is drawn more than once, and may list tens of thousands of runs. */
const knownIds = new WeakMap<RunTable, Set<string>>()

function idsOf(table: RunTable | undefined): Set<string> {
  if (!table) return NO_IDS
  const ids = knownIds.get(table) ?? new Set<string>()
  if (!knownIds.has(table))
    for (const group of table.groups) for (const id of idsOfGroup(group)) ids.add(id)
  knownIds.set(table, ids)
  return ids
}

function Arrangement({ table }: { table: RunTable }) {
  const groupBy = useTableView((view) => view.groupBy)
  const [dialog, setDialog] = useState<'columns' | 'views' | null>(null)
  const groupings = new Set([...GROUPINGS, ...settingColumns(table), ...(groupBy ? [groupBy] : [])])
  return (
    <>
      <select
        aria-label="Group by"
        value={groupBy ?? ''}
        onChange={(event) => changeTableView({ groupBy: (event.target.value as Column) || null })}
      >
        <option value="">No groups</option>
        {[...groupings].map((column) => (
          <option key={column} value={column}>
            By {GROUPINGS.includes(column) ? column : `the setting ${lookOfColumn(column).label}`}
          </option>
        ))}
      </select>
      <button className="button" onClick={() => setDialog('columns')}>
        Columns
      </button>
      <button className="button" onClick={() => setDialog('views')}>
        Views
      </button>
      {dialog === 'columns' && <ColumnsDialog table={table} onClose={() => setDialog(null)} />}
      {dialog === 'views' && <ViewsDialog onClose={() => setDialog(null)} />}
    </>
  )
}

/** Acts only on the selected runs that the filter shows, or else on the focused row. */
function Selected({ shown }: { shown: Set<string> }) {
  const byId = useRuns((state) => state.byId)
  const ids = useSelection((selection) => selection.ids)
  const runs = [...ids].flatMap((id) => (shown.has(id) && byId.get(id)) || [])
  const focused = byId.get(useSelection((selection) => selection.focusedId) ?? '')
  if (runs.length === 0)
    return focused && shown.has(focused.id) ? <RunActions runs={[focused]} buttons={[]} /> : null
  return (
    <div className="row selected-runs" role="toolbar" aria-label="Selected runs">
      <button className="link-button" title="Select none" onClick={selectNone}>
        {formatCount(runs.length)} selected
      </button>
      <RunActions runs={runs} />
    </div>
  )
}

export function AllRunsScreen() {
  const { filter, columns, sort, groupBy, tab } = useTableView()
  const runs = useRuns((state) => state.runs)
  const layout = {
    columns: columns ?? undefined,
    sort: sort ?? undefined,
    groupBy: groupBy ?? undefined,
    firstRows: FIRST_ROWS,
  }
  const project = useProject() ?? undefined
  const { data, asked, error } = useRequest(
    'runs.table',
    { filter, project, ...layout },
    { runs: 'all' },
  )
  // While a filter is half typed, the rows of the last whole one stay.
  const [table, setTable] = useState<RunTable>()
  if (data && data !== table && (!data.problem || !table)) setTable(data)

  const input = useRef<HTMLInputElement>(null)
  useCommands({ filter: () => input.current?.select() })
  const all = useMemo(() => [...idsOf(table)], [table])
  const brushed = useBrushedTable(JSON.stringify([filter, project]), {
    ...layout,
    columns: table?.columns,
  })
  const narrowed = brushed ?? table
  const shown = idsOf(narrowed)
  const ids = useMemo(() => [...shown], [shown])
  const archived = runs.filter((run) => run.archived).length
  const toGrid = () => document.querySelector<HTMLElement>('.run-grid')?.focus()
  const grid =
    narrowed && ids.length > 0 ? (
      <RunGrid table={narrowed} />
    ) : (
      <EmptyState title="No run passes the brushes" />
    )
  if (runs.length === 0) return <Welcome />

  return (
    <div className="screen">
      <header className="row">
        <h1>All runs</h1>
        <span className="muted run-count">
          {table && plural(shown.size, 'run')}
          {project && ` in ${project}`}
        </span>
        <input
          ref={input}
          className="field code grow"
          type="search"
          aria-label="Filter runs"
          aria-invalid={!!data?.problem}
          spellCheck={false}
          placeholder="Filter: gpt2 state:failed lr<1e-3 tag:sweep"
          value={filter}
          onChange={(event) => changeTableView({ filter: event.target.value })}
          onKeyDown={({ key }) => (key === 'Enter' || key === 'ArrowDown') && toGrid()}
        />
        {table && <Arrangement table={table} />}
      </header>
      {data?.problem && <PointedProblem typed={asked?.filter ?? ''} problem={data.problem} />}
      <div className="tab-bar">
        <Tabs
          labels={TAB_LABELS}
          selected={tab}
          onSelect={(next) => changeTableView({ tab: next })}
        />
        <div className="row">
          {brushed && (
            <button className="link-button" onClick={clearBrushes}>
              Brushed: {formatCount(ids.length)} of {formatCount(all.length)}. Clear
            </button>
          )}
          {archived > 0 && !filter.includes('is:archived') && (
            <button
              className="link-button"
              onClick={() => changeTableView({ filter: `${filter} is:archived`.trim() })}
            >
              {formatCount(archived)} archived
            </button>
          )}
          <Selected shown={shown} />
        </div>
      </div>
      <div className="tab-panel" role="tabpanel" aria-label={TAB_LABELS[tab]} data-scrolls>
        {!table && !error && <Loading />}
        {!table && error && <EmptyState title="The runs cannot be shown">{error}</EmptyState>}
        {table && all.length === 0 && (
          <EmptyState title="No run matches">
            <p>
              Try words, or <code>state:failed</code>, <code>tag:sweep</code>,{' '}
              <code>{'lr<1e-3'}</code>, <code>{'best.eval_loss<3.3'}</code>.
            </p>
          </EmptyState>
        )}
        {table && narrowed && all.length > 0 && (
          <>
            {tab === 'table' && grid}
            {tab === 'chart' && <ChartTab table={narrowed} />}
            {tab === 'sweep' && (
              <SweepTab table={table} runs={all}>
                {grid}
              </SweepTab>
            )}
            {tab === 'scatter' && <Scatter runs={ids} />}
            {tab === 'logs' && <LogSearchTab key={filter} runs={ids} />}
          </>
        )}
      </div>
    </div>
  )
}
