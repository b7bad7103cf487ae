import type { MouseEvent } from 'react'
import { formatMoment, formatSetting, fullName, STATE_WORDS } from '@shared/display'
import type { Curve, RunSummary, Setting } from '@shared/model'
import type { Column, TableRow } from '@shared/run-table'
import { openRun } from '../route'
import { paletteColor } from '@shared/charts/palette'
import { lookOfColumn } from './columns'
import { Sparkline } from './Sparkline'
import { TestMark } from './TestMark'

interface Props {
  run: RunSummary
  columns: Column[]
  row: TableRow
  curve: Curve | undefined
  now: number
  isSelected: boolean
  onToggle(event: MouseEvent): void
}

function Cell({
  column,
  cell,
  isTest,
  run,
  now,
}: {
  column: Column
  cell: Setting
  isTest: boolean
  run: RunSummary
  now: number
}) {
  const { format, isNumeric } = lookOfColumn(column)
  const text =
    column === 'cause' && run.ending === 'exception'
      ? (run.cause ?? format(cell, now))
      : format(cell, now)
  const titles: Partial<Record<Column, string | null>> = {
    cause: run.cause,
    started: column === 'started' ? formatMoment(cell as number) : null,
  }
  return (
    <div
      role="gridcell"
      className={isNumeric ? 'clip numeric' : 'clip name'}
      title={titles[column] ?? (column.startsWith('setting:') ? formatSetting(cell) : text)}
    >
      {isTest && <TestMark />}
      {column === 'state' ? (
        <span className={`badge ${run.state}`}>{STATE_WORDS[run.state]}</span>
      ) : (
        text
      )}
    </div>
  )
}

/** The cells of one run. The keys reach them through the table, so none of them is a tab stop. */
export function RunRow({
  run,
  columns,
  row: { cells, testColumns = [] },
  curve,
  now,
  isSelected,
  onToggle,
}: Props) {
  function onOpen(event: MouseEvent) {
    if (event.shiftKey || event.ctrlKey || event.metaKey) return
    event.stopPropagation()
    openRun(run.id)
  }
  return (
    <>
      <div role="gridcell" className="row first">
        <input
          type="checkbox"
          tabIndex={-1}
          aria-label={`Select ${fullName(run)}`}
          checked={isSelected}
          readOnly
          onClick={(event) => {
            event.stopPropagation()
            onToggle(event)
          }}
        />
        <span className="dot" style={{ background: paletteColor(run.color) }} />
        <button
          tabIndex={-1}
          className="clip name run-name"
          title={[fullName(run), run.notes].join('\n').trim()}
          onClick={onOpen}
        >
          {run.name}
          {run.label && <span className="muted"> {run.label}</span>}
        </button>
      </div>
      <div role="gridcell" className="row">
        <Sparkline curve={curve} color={run.color} />
      </div>
      {columns.slice(0, cells.length).map((column, index) => (
        <Cell
          key={column}
          column={column}
          cell={cells[index] ?? null}
          isTest={testColumns.includes(column)}
          run={run}
          now={now}
        />
      ))}
    </>
  )
}
