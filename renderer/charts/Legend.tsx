import { useStore } from 'zustand'
import { describeX, formatCount, formatWithUnit } from '@shared/display'
import type { DrawnAxis } from '@shared/model'
import type { ChartLink, Range } from './chart-link'
import {
  colorOfLine,
  hoveredPoints,
  idOfLine,
  lastPoint,
  type DrawnLine,
  type HoveredPoint,
} from './lines'

const IN_HEADER = 4
const IN_LIST = 10

interface Props {
  lines: DrawnLine[]
  axis: DrawnAxis
  link: ChartLink
  /** The lines are named elsewhere, so their colours are enough. */
  isTerse?: boolean
  isPointedAt: boolean
  shown: Range | null
}

const Dot = ({ line }: { line: DrawnLine }) => (
  <span className="dot" style={{ background: `var(${colorOfLine(line)})` }} />
)

const Value = ({ line, point }: HoveredPoint) => (
  <span className="legend-value">{formatWithUnit(point.value, line.unit)}</span>
)

function labelOf({ line, point, isEarlier }: HoveredPoint): string {
  const isRestarted = isEarlier && line.replacedAttempt === undefined
  return isRestarted ? `${line.label} (attempt ${point.attempt})` : line.label
}

/** Lines are logged at different steps, so a value is only ever shown with its own point's x. */
function HoveredRows({ points, axis }: { points: HoveredPoint[]; axis: DrawnAxis }) {
  const places = points.map(({ point }) => `at ${describeX(axis, point.x)}`)
  const isOnePlace = new Set(places).size === 1
  return (
    <>
      {points.map((hovered, index) => (
        <span key={index} className="row">
          <Dot line={hovered.line} />
          <span className="clip grow name">{labelOf(hovered)}</span>
          <Value {...hovered} />
          {!isOnePlace && <span className="muted">{places[index]}</span>}
        </span>
      ))}
      {isOnePlace && <span className="muted">{places[0]}</span>}
    </>
  )
}

/** The highest and the lowest of the lines that have not ended before the cursor. */
function HoveredList({
  lines,
  cursor,
  axis,
}: {
  lines: DrawnLine[]
  cursor: number
  axis: DrawnAxis
}) {
  const points = hoveredPoints(lines, cursor)
    .filter(({ line }) => cursor <= (lastPoint(line)?.x ?? 0))
    .sort((a, b) => Number(b.point.value) - Number(a.point.value) || 0)
  const skipped = points.splice(IN_LIST / 2, points.length - IN_LIST).length
  return (
    <div className="card legend-list">
      <HoveredRows points={points} axis={axis} />
      {skipped > 0 && <span className="muted">with {formatCount(skipped)} more between</span>}
    </div>
  )
}

/** Each line's value at the cursor, or else its last. Many lines are listed only under the pointer. */
export function Legend({ lines, axis, link, isTerse, isPointedAt, shown }: Props) {
  const isList = isTerse && lines.length > IN_HEADER
  const isShown = lines.some((line) => line.traces.length > 0) && (!isList || isPointedAt)
  const cursor = useStore(link, (state) => (isShown ? state.cursor : null))
  if (!isShown) return null
  if (isList) return cursor !== null && <HoveredList lines={lines} cursor={cursor} axis={axis} />

  const points =
    cursor === null
      ? lines.flatMap((line) => {
          const point = lastPoint(line)
          return point ? { line, point, isEarlier: false } : []
        })
      : hoveredPoints(lines, cursor).filter(({ isEarlier }) => isPointedAt || !isEarlier)
  const [first] = points
  const isPlain = points.every(({ point, isEarlier }) => !isEarlier && point.x === first!.point.x)
  // The readout keeps to the half of the plot that the cursor is not in.
  const side = cursor !== null && shown && cursor > (shown[0] + shown[1]) / 2 ? 'left' : ''

  return (
    <div className="legend muted">
      {points
        .filter(({ isEarlier }) => !isEarlier)
        .map((hovered) => {
          const { line } = hovered
          return (
            <span key={idOfLine(line)} className="row" title={isTerse ? line.label : line.key}>
              {lines.length > 1 && <Dot line={line} />}
              {lines.length > 1 && !isTerse && <span className="clip name">{line.label}</span>}
              <Value {...hovered} />
            </span>
          )
        })}
      {cursor !== null && first && (
        <div className={isPlain ? 'legend-x' : `card legend-x readout ${side}`}>
          {isPlain ? (
            `at ${describeX(axis, first.point.x)}`
          ) : (
            <HoveredRows points={points.slice(0, IN_LIST)} axis={axis} />
          )}
        </div>
      )}
    </div>
  )
}
