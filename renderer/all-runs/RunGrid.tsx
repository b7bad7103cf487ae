import { useVirtualizer } from '@tanstack/react-virtual'
import { useEffect, useMemo, useRef, useState, type KeyboardEvent, type MouseEvent } from 'react'
import { formatCount, formatValue } from '@shared/display'
import { idsOfGroup, type Column, type RunTable, type TableGroup } from '@shared/run-table'
import { useRequest } from '../api/queries'
import { useRuns } from '../api/runs'
import { handleKey } from '../commands/commands'
import { openRun } from '../route'
import { useNow } from '../ui/hooks'
import { Icon } from '../ui/Icon'
import { lookOfColumn } from './columns'
import { GridLines, type GridLine } from './grid-lines'
import { RunRow } from './RunRow'
import { select, selectNone, toggle, useSelection } from './selection'
import { SPARKLINE, sparklineKey } from './Sparkline'
import { cycleSort, useTableView } from './table-view'
import { useFilledRows } from './use-filled-rows'

const ROW_HEIGHT = 34
/** Sparklines and cells are fetched for whole blocks of rows, so that scrolling a little asks for none. */
const BLOCK = 20
const PAGE_ROWS = 15
const MEAN_WIDTH = 186

function SortButton({ column }: { column: Column }) {
  const sort = useTableView((view) => view.sort)
  const { label } = lookOfColumn(column)
  return (
    <button className="row sort" title={`Sort by ${label}`} onClick={() => cycleSort(column)}>
      <span className="clip name">{label}</span>
      {sort?.column === column && <Icon name={sort.isDescending ? 'down' : 'up'} />}
    </button>
  )
}

/** The name of the group takes the first two columns. */
function GroupMeans({ means = [] }: { means: TableGroup['means'] }) {
  return means.map((mean, at) => (
    <div key={at} role="gridcell" className="clip numeric">
      {mean && formatValue(mean.value)}
      {mean && (
        <span className="muted">{`${mean.spread === null ? '' : ` ± ${formatValue(mean.spread, 2)}`} (n=${mean.n})`}</span>
      )}
    </div>
  ))
}

function Header({ columns, allIds }: { columns: Column[]; allIds: string[] }) {
  const sort = useTableView((view) => view.sort)
  const isAll = useSelection(({ ids }) => allIds.every((id) => ids.has(id)))
  const order = (column: Column) =>
    sort?.column !== column ? undefined : sort.isDescending ? 'descending' : 'ascending'
  return (
    <div role="row" aria-rowindex={1} className="grid-row grid-header">
      <div role="columnheader" className="row first" aria-sort={order('name')}>
        <input
          type="checkbox"
          aria-label="Select all"
          checked={isAll}
          onChange={() => toggle(allIds)}
        />
        <SortButton column="name" />
      </div>
      <div role="columnheader">Curve</div>
      {columns.map((column) => (
        <div
          key={column}
          role="columnheader"
          aria-sort={order(column)}
          className={lookOfColumn(column).isNumeric ? 'numeric' : undefined}
        >
          <SortButton column={column} />
        </div>
      ))}
    </div>
  )
}

/** Draws only the rows in view, however many runs there are. */
export function RunGrid({ table: { columns, groups } }: { table: RunTable }) {
  const byId = useRuns((state) => state.byId)
  const { ids: selected, active: wanted } = useSelection()
  const [folded, setFolded] = useState<string[]>([])
  const scroller = useRef<HTMLDivElement>(null)
  const now = useNow()

  const allIds = useMemo(() => groups.flatMap(idsOfGroup), [groups])
  const lines = useMemo(() => new GridLines(groups, folded), [groups, folded])
  const found = lines.indexOf(wanted.key)
  const active = found >= 0 ? found : Math.min(wanted.index, lines.length - 1)
  // oxlint-disable-next-line react/incompatible-library -- nothing here is memoized by a compiler
  const virtual = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    paddingStart: ROW_HEIGHT,
    scrollPaddingStart: ROW_HEIGHT,
    overscan: 6,
  })
  const items = virtual.getVirtualItems()

  const [from, to] = [items[0]?.index ?? 0, items.at(-1)?.index ?? 0]
  const nearView = lines.slice(from - (from % BLOCK), to - (to % BLOCK) + BLOCK)
  const filled = useFilledRows(
    nearView.flatMap((line) => ('row' in line ? line.row : [])),
    columns,
  )
  const curves = nearView.flatMap((line) => {
    const run = 'row' in line && byId.get(line.row.id)
    const key = run && sparklineKey(run)
    return key ? { run: run.id, key } : []
  })
  const sparklines = useRequest(
    'series.curves',
    { curves, axis: 'point', range: null, columns: SPARKLINE.columns },
    { runs: curves.map(({ run }) => run) },
  ).data

  const activeLine = lines.at(active)
  const focusedId = 'row' in activeLine ? activeLine.row.id : null
  useEffect(() => {
    useSelection.setState({ focusedId })
    return () => useSelection.setState({ focusedId: null })
  }, [focusedId])
  useEffect(() => {
    if (document.activeElement === document.body) scroller.current!.focus()
  }, [])

  function moveTo(index: number, selectsOnTheWay = false) {
    const next = Math.max(0, Math.min(lines.length - 1, index))
    const way = lines.slice(Math.min(active, next), Math.max(active, next) + 1)
    if (selectsOnTheWay) select(way.flatMap((line) => ('row' in line ? line.ids : [])))
    useSelection.setState({ active: { key: lines.at(next).key, index: next } })
    virtual.scrollToIndex(next)
  }

  function open(line: GridLine) {
    if ('row' in line) return openRun(line.row.id)
    setFolded(
      folded.includes(line.group)
        ? folded.filter((one) => one !== line.group)
        : [...folded, line.group],
    )
  }

  function onToggle(index: number, event: MouseEvent) {
    if (!event.shiftKey) toggle(lines.at(index).ids)
    moveTo(index, event.shiftKey)
    scroller.current!.focus()
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.target !== scroller.current) return
    handleKey(event, 'table', {
      nextRow: () => moveTo(active + 1),
      previousRow: () => moveTo(active - 1),
      nextPage: () => moveTo(active + PAGE_ROWS),
      previousPage: () => moveTo(active - PAGE_ROWS),
      firstRow: () => moveTo(0),
      lastRow: () => moveTo(lines.length),
      extendDown: () => moveTo(active + 1, true),
      extendUp: () => moveTo(active - 1, true),
      toggleRow: () => toggle(lines.at(active).ids),
      selectAll: () => select(allIds),
      selectNone,
      openRow: () => open(lines.at(active)),
    })
  }

  const widths = [
    lookOfColumn('name').width,
    SPARKLINE.width + 20,
    ...columns.map((column, at) =>
      Math.max(
        lookOfColumn(column).width,
        groups.some(({ means }) => means?.[at]) ? MEAN_WIDTH : 0,
      ),
    ),
  ]
  const layout = {
    '--columns': widths
      .map((width, index) => (index === 0 ? `minmax(${width}px, 1fr)` : `${width}px`))
      .join(' '),
    minWidth: widths.reduce((sum, width) => sum + width),
    height: virtual.getTotalSize(),
  }

  return (
    <div
      ref={scroller}
      className="card run-grid"
      role="grid"
      aria-label="Runs"
      aria-multiselectable
      aria-rowcount={lines.length + 1}
      aria-activedescendant={
        active >= from && active <= to && items.length > 0 ? `run-row-${active}` : undefined
      }
      tabIndex={0}
      onKeyDown={onKeyDown}
    >
      <div role="rowgroup" style={layout}>
        <Header columns={columns} allIds={allIds} />
        {items.map(({ index, start }) => {
          const line = lines.at(index)
          const run = 'row' in line ? byId.get(line.row.id) : undefined
          const isSelected = line.ids.every((id) => selected.has(id))
          return (
            <div
              key={index}
              id={`run-row-${index}`}
              role="row"
              aria-rowindex={index + 2}
              aria-selected={isSelected}
              className={`grid-row ${'group' in line ? 'grid-group' : ''} ${index === active ? 'active' : ''}`}
              style={{ top: start }}
              onClick={(event) => ('row' in line ? onToggle(index, event) : open(line))}
            >
              {'row' in line ? (
                run && (
                  <RunRow
                    run={run}
                    columns={columns}
                    row={filled(line.row)}
                    curve={sparklines?.find((curve) => curve.run === run.id)}
                    now={now}
                    isSelected={isSelected}
                    onToggle={(event) => onToggle(index, event)}
                  />
                )
              ) : (
                <>
                  <div
                    role="gridcell"
                    className="row first"
                    aria-expanded={!folded.includes(line.group)}
                  >
                    <Icon name={folded.includes(line.group) ? 'right' : 'down'} />
                    <strong className="clip name" title={line.group}>
                      {line.group}
                    </strong>
                    <span className="muted">{formatCount(line.ids.length)}</span>
                  </div>
                  <GroupMeans means={line.means} />
                </>
              )}
            </div>
          )
        })}
      </div>
    </div>
  )
}
