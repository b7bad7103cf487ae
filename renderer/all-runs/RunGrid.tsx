import { useVirtualizer } from '@tanstack/react-virtual'
import { useEffect, useMemo, useRef, useState, type KeyboardEvent, type MouseEvent } from 'react'
import { formatCount, formatValue } from '@shared/display'
import type { Column, RunTable, TableGroup } from '@shared/run-table'
import { useRequest } from '../api/queries'
import { useRuns } from '../api/runs'
import { handleKey } from '../commands/commands'
import { openRun } from '../route'
import { useNow } from '../ui/hooks'
import { Icon } from '../ui/Icon'
import { lookOfColumn } from './columns'
import { idsOfGroups, idsOfLine, idsOfRows, linesOf, type IdsIn } from './grid-lines'
import { RunRow } from './RunRow'
import { select, selectNone, toggle, useSelection } from './selection'
import { SPARKLINE, sparklineKey } from './Sparkline'
import { cycleSort, useTableView } from './table-view'
import { askForAllIds, useWithIds } from './use-all-ids'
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

interface HeaderProps {
  columns: Column[]
  allIds: string[] | undefined
  onToggleAll(): void
}

function Header({ columns, allIds, onToggleAll }: HeaderProps) {
  const sort = useTableView((view) => view.sort)
  const isAll = useSelection(({ ids }) => !!allIds?.every((id) => ids.has(id)))
  const order = (column: Column) =>
    sort?.column !== column ? undefined : sort.isDescending ? 'descending' : 'ascending'
  return (
    <div role="row" aria-rowindex={1} className="grid-row grid-header">
      <div role="columnheader" className="row first" aria-sort={order('name')}>
        <input type="checkbox" aria-label="Select all" checked={isAll} onChange={onToggleAll} />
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

interface Props {
  table: RunTable
  /** Undefined until a long table has been asked for them. */
  allIds: string[] | undefined
}

/** Draws only the rows in view, however many runs there are. */
export function RunGrid({ table: { columns, groups }, allIds }: Props) {
  const byId = useRuns((state) => state.byId)
  const { ids: selected, active: wanted } = useSelection()
  const [folded, setFolded] = useState<string[]>([])
  const scroller = useRef<HTMLDivElement>(null)
  const now = useNow()

  const lines = useMemo(() => linesOf(groups, folded), [groups, folded])
  const found = lines.findIndex((line) => line?.key === wanted.key)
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
  const lacksLines = nearView.includes(undefined)
  useEffect(() => void (lacksLines && askForAllIds()), [lacksLines])
  const filled = useFilledRows(
    nearView.flatMap((line) => (line && 'row' in line ? line.row : [])),
    columns,
  )
  const curves = nearView.flatMap((line) => {
    const run = line && 'row' in line && byId.get(line.row.id)
    const key = run && sparklineKey(run)
    return key ? { run: run.id, key } : []
  })
  const sparklines = useRequest(
    'series.curves',
    { curves, axis: 'point', range: null, columns: SPARKLINE.columns },
    { runs: curves.map(({ run }) => run) },
  ).data

  const activeLine = lines[active]
  const focusedId = activeLine && 'row' in activeLine ? activeLine.row.id : null
  useEffect(() => {
    useSelection.setState({ focusedId })
    return () => useSelection.setState({ focusedId: null })
  }, [focusedId])
  // The focus stays with a run, also if its line was not known when it moved there.
  const lateKey = wanted.key === null && wanted.index > 0 ? activeLine?.key : undefined
  useEffect(() => {
    if (lateKey !== undefined) useSelection.setState({ active: { key: lateKey, index: active } })
  }, [lateKey, active])
  useEffect(() => {
    if (document.activeElement === document.body) scroller.current!.focus()
  }, [])

  const withIds = useWithIds(lines, groups)
  const ofAll: IdsIn = (_lines, own) => idsOfGroups(own)
  const toggleLine = (index: number) => withIds((own) => idsOfLine(own[index]), toggle)

  function moveTo(index: number, selectsOnTheWay = false) {
    const next = Math.max(0, Math.min(lines.length - 1, index))
    const [first, last] = [Math.min(active, next), Math.max(active, next)]
    if (selectsOnTheWay) withIds((own) => idsOfRows(own.slice(first, last + 1)), select)
    useSelection.setState({ active: { key: lines[next]?.key ?? null, index: next } })
    virtual.scrollToIndex(next)
  }

  function open(index: number) {
    const line = lines[index]
    if (line && 'group' in line)
      setFolded(
        folded.includes(line.key)
          ? folded.filter((one) => one !== line.key)
          : [...folded, line.key],
      )
    else
      withIds(
        (own) => idsOfRows([own[index]]),
        ([id]) => id && openRun(id),
      )
  }

  function onToggle(index: number, event: MouseEvent) {
    if (!event.shiftKey) toggleLine(index)
    moveTo(index, event.shiftKey)
    scroller.current!.focus()
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.target !== scroller.current) return
    // A modifier comes before its key, so the ids are often there by then.
    askForAllIds()
    handleKey(event, 'table', {
      nextRow: () => moveTo(active + 1),
      previousRow: () => moveTo(active - 1),
      nextPage: () => moveTo(active + PAGE_ROWS),
      previousPage: () => moveTo(active - PAGE_ROWS),
      firstRow: () => moveTo(0),
      lastRow: () => moveTo(lines.length),
      extendDown: () => moveTo(active + 1, true),
      extendUp: () => moveTo(active - 1, true),
      toggleRow: () => toggleLine(active),
      selectAll: () => withIds(ofAll, select),
      selectNone,
      openRow: () => open(active),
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
        <Header columns={columns} allIds={allIds} onToggleAll={() => withIds(ofAll, toggle)} />
        {items.map(({ index, start }) => {
          const line = lines[index]
          if (!line) return <div key={index} className="grid-row" style={{ top: start }} />
          const run = 'row' in line ? byId.get(line.row.id) : undefined
          const isSelected = !!idsOfLine(line)?.every((id) => selected.has(id))
          return (
            <div
              key={index}
              id={`run-row-${index}`}
              role="row"
              aria-rowindex={index + 2}
              aria-selected={isSelected}
              className={`grid-row ${'group' in line ? 'grid-group' : ''} ${index === active ? 'active' : ''}`}
              style={{ top: start }}
              onClick={(event) => ('row' in line ? onToggle(index, event) : open(index))}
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
                    aria-expanded={!folded.includes(line.key)}
                  >
                    <Icon name={folded.includes(line.key) ? 'right' : 'down'} />
                    <strong className="clip name" title={line.key}>
                      {line.key}
                    </strong>
                    <span className="muted">{formatCount(line.group.count)}</span>
                  </div>
                  <GroupMeans means={line.group.means} />
                </>
              )}
            </div>
          )
        })}
      </div>
    </div>
  )
}
