import {
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
  type KeyboardEvent,
  type PointerEvent,
} from 'react'
import type { Column, TableRow } from '@shared/run-table'
import { lookOfColumn } from '../all-runs/columns'
import type { Range } from '../charts/chart-link'
import { useSize } from '../ui/hooks'
import { useIsDark } from '../ui/theme'
import { useBrushes } from './brushes'
import { settingScale, shareOn, type SettingScale } from './setting-scale'

interface Props {
  /** The last is the metric. */
  columns: Column[]
  rows: TableRow[]
  colorOf(value: number): string
}

const MARGIN = { top: 34, bottom: 14, left: 76, right: 56 }
const CLICK_SHARE = 0.015
const KEY_SHARE = 0.1
const WHOLE: Range = [0, 1]

const clamped = (share: number) => Math.max(0, Math.min(1, share))

function placeAt({ domain: [from, to], isLog }: SettingScale, share: number): number {
  return isLog ? from * (to / from) ** share : from + share * (to - from)
}

/** The arrows move a brush, with Shift its upper end alone. Undefined for any other key. */
function brushAfter(
  { key, shiftKey }: KeyboardEvent,
  brush: Range | undefined,
): Range | null | undefined {
  if (key === 'Escape' || key === 'Delete') return null
  if (key !== 'ArrowUp' && key !== 'ArrowDown') return undefined
  if (!brush) return key === 'ArrowUp' ? [0.5, 1] : [0, 0.5]
  const shift = key === 'ArrowUp' ? KEY_SHARE : -KEY_SHARE
  const moved = [brush[0] + (shiftKey ? 0 : shift), brush[1] + shift].map(clamped) as Range
  return moved[0] < moved[1] ? moved : brush
}

/** A line for each run across its settings and its result. A drag along an axis keeps the runs that pass there. */
export function ParallelCoordinates({ columns, rows, colorOf }: Props) {
  const box = useRef<HTMLDivElement>(null)
  const canvas = useRef<HTMLCanvasElement>(null)
  const { width, height } = useSize(box)
  const isDark = useIsDark()
  const ranges = useBrushes((state) => state.ranges)
  const [anchor, setAnchor] = useState<number | null>(null)
  const scales = useMemo(
    () =>
      columns.map((_, at) =>
        settingScale(
          rows.map(({ cells }) => cells[at]!),
          at === columns.length - 1,
        ),
      ),
    [columns, rows],
  )
  const kept = useMemo(() => {
    const passes = (row: TableRow) =>
      columns.every((column, at) => {
        const [from = -Infinity, to = Infinity] = ranges[column] ?? []
        const place = scales[at]!.place(row.cells[at]!)
        return place >= from && place <= to
      })
    return columns.some((column) => ranges[column])
      ? new Set(rows.filter(passes).map(({ id }) => id))
      : null
  }, [columns, rows, scales, ranges])
  useLayoutEffect(() => useBrushes.setState({ runs: kept && [...kept] }), [kept])

  const length = height - MARGIN.top - MARGIN.bottom
  const { xOf, yOf } = useMemo(
    () => ({
      xOf: (at: number) =>
        MARGIN.left + (at * (width - MARGIN.left - MARGIN.right)) / (columns.length - 1),
      yOf: (share: number) => MARGIN.top + (1 - share) * length,
    }),
    [width, length, columns],
  )

  useLayoutEffect(() => {
    const context = canvas.current!.getContext('2d')!
    Object.assign(context.canvas, {
      width: width * devicePixelRatio,
      height: height * devicePixelRatio,
    })
    context.scale(devicePixelRatio, devicePixelRatio)
    context.lineWidth = rows.length > 200 ? 1 : 1.5
    const faint = getComputedStyle(context.canvas).getPropertyValue('--line')
    const isKept = ({ id }: TableRow) => kept?.has(id) ?? true
    for (const row of rows.toSorted((a, b) => Number(isKept(a)) - Number(isKept(b)))) {
      context.strokeStyle = isKept(row) ? colorOf(Number(row.cells.at(-1))) : faint
      context.beginPath()
      scales.forEach((scale, at) =>
        context.lineTo(xOf(at), yOf(shareOn(scale, scale.place(row.cells[at]!)))),
      )
      context.stroke()
    }
  }, [rows, scales, kept, colorOf, width, height, xOf, yOf, isDark])

  function axisOf(column: Column, at: number) {
    const scale = scales[at]!
    const { label } = lookOfColumn(column)
    const brush = ranges[column]?.map((place) => clamped(shareOn(scale, place))) as
      Range | undefined
    const setBrush = (shares: Range | null) =>
      useBrushes.setState({
        ranges: { ...ranges, [column]: shares?.map((share) => placeAt(scale, share)) },
      })
    const shareOf = ({ clientY }: PointerEvent) =>
      clamped(1 - (clientY - box.current!.getBoundingClientRect().top - MARGIN.top) / length)

    function onPointerDown(event: PointerEvent<SVGElement>) {
      event.currentTarget.setPointerCapture(event.pointerId)
      setAnchor(shareOf(event))
      setBrush(null)
    }
    function onPointerMove(event: PointerEvent) {
      const share = shareOf(event)
      if (anchor !== null && Math.abs(share - anchor) > CLICK_SHARE)
        setBrush([Math.min(anchor, share), Math.max(anchor, share)])
    }
    function onKeyDown(event: KeyboardEvent) {
      const next = brushAfter(event, brush)
      if (next === undefined) return
      event.preventDefault()
      setBrush(next)
    }
    const areaOf = ([from, to]: Range, across: number) => ({
      x: -across / 2,
      width: across,
      y: yOf(to),
      height: (to - from) * length,
    })
    return (
      <g key={column} transform={`translate(${xOf(at)} 0)`}>
        <text className="axis-name" y={20}>
          {label.length > 20 ? `…${label.slice(-19)}` : label}
        </text>
        <path d={`M0 ${MARGIN.top}v${length}`} />
        {brush && <rect className="brush" {...areaOf(brush, 14)} />}
        {scale.ticks.map((tick) => (
          <text key={tick.at} x={-9} y={yOf(shareOn(scale, tick.at)) + 4}>
            {tick.label.slice(0, 12)}
          </text>
        ))}
        <rect
          className="brush-area"
          role="application"
          tabIndex={0}
          aria-label={`Brush on ${label}`}
          {...areaOf(WHOLE, 36)}
          onPointerDown={onPointerDown}
          onPointerMove={onPointerMove}
          onLostPointerCapture={() => setAnchor(null)}
          onKeyDown={onKeyDown}
        >
          <title>Drag to keep a range, or use the arrow keys. A click clears it</title>
        </rect>
      </g>
    )
  }

  return (
    <div ref={box} className="card parallel" role="region" aria-label="Parallel coordinates">
      <canvas ref={canvas} />
      <svg>{width > 0 && columns.map(axisOf)}</svg>
    </div>
  )
}
