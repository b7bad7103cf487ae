import { useLayoutEffect, useMemo, useRef, useState, type PointerEvent } from 'react'
import { useStore } from 'zustand'
import { describeX, formatValue } from '@shared/display'
import type { HeatMap } from '@shared/heat-map'
import type { Value } from '@shared/model'
import { useRequest } from '../api/queries'
import { useIsOnScreen, useSize } from '../ui/hooks'
import { ticksAlong } from '@shared/charts/axis-words'
import type { ChartProps } from './Chart'
import { HEAT_GRADIENT, heatColor, heatScale } from './heat-colors'
import { scaleAlong } from './plot-scales'

type Cell = Value | null

const MARGIN = { left: 78, right: 20, top: 4, bottom: 24 }
const MOST_CELLS = 30_000
const COLUMNS = { least: 20, most: 150 }
const LABEL_HEIGHT = 18
const NOT_FINITE_COLOR = [230, 50, 40]

const sizeOf = (cell: Cell) =>
  cell === null ? -1 : typeof cell === 'number' ? Math.abs(cell) : Infinity

/** A value holds until the next, up to the row's last. */
function filled(row: Cell[]): Cell[] {
  const last = row.findLastIndex((cell) => cell !== null)
  let held: Cell = null
  return row.map((cell, at) => (held = cell ?? (at < last ? held : null)))
}

/** Where members share a row of pixels, the largest value shows. */
function memberAt(rows: Cell[][], line: number, lines: number, column: number): number {
  const first = Math.floor((line * rows.length) / lines)
  let largest = first
  for (let at = first + 1; at < Math.floor(((line + 1) * rows.length) / lines); at++)
    if (sizeOf(rows[at]![column]!) > sizeOf(rows[largest]![column]!)) largest = at
  return largest
}

function paint(
  canvas: HTMLCanvasElement,
  rows: Cell[][],
  lines: number,
  shareOf: (value: number) => number,
) {
  const columns = rows[0]!.length
  const image = new ImageData(columns, lines)
  for (let line = 0; line < lines; line++)
    for (let column = 0; column < columns; column++) {
      const cell = rows[memberAt(rows, line, lines, column)]![column]!
      if (cell === null) continue
      const color = typeof cell === 'number' ? heatColor(shareOf(cell)) : NOT_FINITE_COLOR
      image.data.set([...color, 255], 4 * (line * columns + column))
    }
  Object.assign(canvas, { width: columns, height: lines })
  canvas.getContext('2d')!.putImageData(image, 0, 0)
}

interface MapProps extends Pick<ChartProps, 'title' | 'axis'> {
  map: HeatMap & { range: [number, number] }
  labels: string[]
  width: number
  height: number
}

function Cells({ title, axis, map, labels, width, height }: MapProps) {
  const canvas = useRef<HTMLCanvasElement>(null)
  const [hover, setHover] = useState<string | null>(null)
  const area = {
    left: MARGIN.left,
    top: MARGIN.top + LABEL_HEIGHT,
    width: width - MARGIN.left - MARGIN.right,
    height: Math.max(1, height - MARGIN.top - LABEL_HEIGHT - MARGIN.bottom),
  }
  const rows = useMemo(() => map.rows.map(filled), [map])
  const scale = useMemo(
    () => heatScale(map.rows.flat().filter((cell) => typeof cell === 'number')),
    [map],
  )
  const lines = Math.min(rows.length, area.height)
  useLayoutEffect(() => paint(canvas.current!, rows, lines, scale.shareOf), [rows, lines, scale])

  const [from, to] = map.range
  function onPointerMove({ nativeEvent: { offsetX, offsetY } }: PointerEvent) {
    const placeIn = (count: number, share: number) =>
      Math.max(0, Math.min(count - 1, Math.floor(share * count)))
    const column = placeIn(rows[0]!.length, offsetX / area.width)
    const member = memberAt(rows, placeIn(lines, offsetY / area.height), lines, column)
    const x = Number((from + (offsetX / area.width) * (to - from)).toPrecision(3))
    setHover(
      `${labels[member]}: ${formatValue(rows[member]![column]!)} near ${describeX(axis, axis === 'step' ? Math.round(x) : x)}`,
    )
  }
  const stride = Math.ceil((rows.length * LABEL_HEIGHT) / area.height)
  return (
    <>
      <div className="row heat-legend muted" style={{ left: area.left, right: MARGIN.right }}>
        <span className="grow clip name legend-value">{hover}</span>
        {formatValue(scale.low, 3)}
        <span className="heat-bar" style={{ background: HEAT_GRADIENT }} />
        {formatValue(scale.high, 3)}
        {scale.isLog && ' (log)'}
      </div>
      <canvas
        ref={canvas}
        className="heat-cells"
        role="img"
        aria-label={`Heat map of ${title}`}
        style={area}
        onPointerMove={onPointerMove}
        onPointerLeave={() => setHover(null)}
      />
      {labels.map(
        (label, at) =>
          at % stride === 0 && (
            <span
              key={at}
              className="heat-label clip name muted"
              title={label}
              style={{
                width: MARGIN.left,
                top: area.top + ((at + 0.5) * area.height) / rows.length,
              }}
            >
              {label}
            </span>
          ),
      )}
      <svg className="plot-layer x-ticks" aria-hidden>
        {ticksAlong(axis, scaleAlong(axis, map.range, area.width).ticks).map(({ at, label }) => (
          <text
            key={at}
            x={area.left + (area.width * (at - from)) / (to - from || 1)}
            y={height - 7}
          >
            {at >= from && at <= to && label}
          </text>
        ))}
      </svg>
    </>
  )
}

/** Many series of one run: a row for each, against the x axis. */
export function HeatChart({ title, lines, axis, link, look, note, tools, className }: ChartProps) {
  const plot = useRef<HTMLDivElement>(null)
  const size = useSize(plot)
  const isOnScreen = useIsOnScreen(plot) && size.width > 0
  const range = useStore(link, (state) => (isOnScreen ? state.range : null)) ?? look?.xRange ?? null
  const { run } = lines[0]!
  const columns = Math.max(
    COLUMNS.least,
    Math.min(COLUMNS.most, Math.floor(MOST_CELLS / lines.length)),
  )
  const { data, asked, error } = useRequest(
    'series.heatMap',
    isOnScreen ? { run, keys: lines.map(({ key }) => key), axis, range, columns } : null,
    { runs: [run], minAgeMs: 2000 },
  )
  const labelOf = new Map(lines.map(({ key, label }) => [key, label]))
  return (
    <section className={`card chart ${className ?? ''}`} aria-label={title}>
      <header className="row">
        <h2 className="clip name" title={title}>
          {title}
        </h2>
        <div className="chart-tools">{tools}</div>
      </header>
      {note}
      <div ref={plot} className="plot">
        {isOnScreen && data?.range && asked && (
          <Cells
            title={title}
            axis={asked.axis}
            map={data as MapProps['map']}
            labels={asked.keys.map((key) => labelOf.get(key) ?? key)}
            {...size}
          />
        )}
        {(error || data?.range === null) && (
          <p className="muted">{error ?? 'These points have no place on this axis.'}</p>
        )}
      </div>
    </section>
  )
}
