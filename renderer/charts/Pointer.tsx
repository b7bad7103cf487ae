import { useEffect, useRef, useState, type KeyboardEvent, type PointerEvent } from 'react'
import { useStore } from 'zustand'
import type { Value } from '@shared/model'
import { handleKey } from '../commands/commands'
import { moveTo, settleOn, type ChartLink, type Range } from './chart-link'
import type { Frame } from './frame'
import {
  colorOfLine,
  hoveredPoints,
  pickPoint,
  replacedLines,
  type DrawnLine,
  type PickedPoint,
} from './lines'

/** A press that moves less than this is a click. */
const DRAG_PIXELS = 4
const DOUBLE_CLICK_MS = 250
/** The cursor snaps to a point this near, so that a spike one pixel wide can be hit. */
const SNAP_PIXELS = 8
/** The share of the shown range that one press of an arrow key moves the cursor. */
const KEY_STEP = 0.02
const MAX_DOTS = 20

interface Props {
  title: string
  frame: Frame
  domain: Range
  lines: DrawnLine[]
  link: ChartLink
  onPick?(point: PickedPoint, line: DrawnLine): void
}

/** The cursor, and the mouse: drag to zoom, Shift-drag to pan, Ctrl-wheel to zoom, click for the log. */
export function Pointer({ title, frame, domain: [from, to], lines, link, onPick }: Props) {
  const cursor = useStore(link, (state) => state.cursor)
  const area = useRef<HTMLDivElement>(null)
  const click = useRef<ReturnType<typeof setTimeout>>(undefined)
  const [drag, setDrag] = useState<{ start: number; now: number; pans: Range | null } | null>(null)

  const pixelOf = (event: { clientX: number }) =>
    Math.max(0, Math.min(frame.width, event.clientX - area.current!.getBoundingClientRect().left))
  const valueAt = (pixel: number) => from + (pixel / frame.width) * (to - from)
  const yOf = (value: Value) =>
    typeof value === 'number'
      ? Math.max(0, Math.min(frame.height, frame.toY(value) - frame.top))
      : 0

  function nearestPoint(event: PointerEvent) {
    const [x, y] = [pixelOf(event), event.clientY - area.current!.getBoundingClientRect().top]
    const distance = (at: number, value: Value) => {
      const sideways = Math.abs(frame.toX(at) - frame.left - x)
      return sideways > SNAP_PIXELS ? frame.height * sideways : sideways + Math.abs(yOf(value) - y)
    }
    const points = [...lines, ...replacedLines(lines)].flatMap((line) => {
      const point = pickPoint(line, valueAt(x), valueAt(SNAP_PIXELS) - from, distance)
      return point ? { ...point, line } : []
    })
    return points.sort((a, b) => distance(a.x, a.value) - distance(b.x, b.value))[0]
  }

  function onKeyDown(event: KeyboardEvent) {
    const at = cursor ?? (from + to) / 2
    const move = (share: number) =>
      link.setState({ cursor: Math.max(from, Math.min(to, at + share * (to - from))) })
    const pan = (share: number) =>
      link.setState({ range: [from + share * (to - from), to + share * (to - from)] })
    const zoom = (factor: number) =>
      link.setState({ range: [at - (at - from) * factor, at + (to - at) * factor] })
    const point = lines[0] && pickPoint(lines[0], at)
    handleKey(event, 'chart', {
      cursorLeft: () => move(-KEY_STEP),
      cursorRight: () => move(KEY_STEP),
      panLeft: () => pan(-0.25),
      panRight: () => pan(0.25),
      zoomIn: () => zoom(0.5),
      zoomOut: () => zoom(2),
      resetZoom: () => link.setState({ range: null }),
      pickPoint: () => point && onPick?.(point, lines[0]!),
    })
  }

  useEffect(() => {
    const element = area.current!
    function onWheel(event: WheelEvent) {
      if (!event.ctrlKey && !event.metaKey) return
      event.preventDefault()
      const { left, width } = element.getBoundingClientRect()
      // Several turns of the wheel may come between two renders.
      const [low, high] = link.getState().moving ?? [from, to]
      const centre = low + ((event.clientX - left) / width) * (high - low)
      const factor = Math.exp(Math.max(-0.5, Math.min(0.5, event.deltaY / 200)))
      moveTo(link, [centre - (centre - low) * factor, centre + (high - centre) * factor])
    }
    element.addEventListener('wheel', onWheel, { passive: false })
    return () => element.removeEventListener('wheel', onWheel)
  }, [from, to, link])

  function onPointerDown(event: PointerEvent) {
    if (event.button !== 0) return
    area.current!.setPointerCapture(event.pointerId)
    setDrag({
      start: pixelOf(event),
      now: pixelOf(event),
      pans: event.shiftKey ? [from, to] : null,
    })
  }

  function onPointerMove(event: PointerEvent) {
    if (!drag) return link.setState({ cursor: nearestPoint(event)?.x ?? valueAt(pixelOf(event)) })
    if (!drag.pans) return setDrag({ ...drag, now: pixelOf(event) })
    const shift = ((drag.start - pixelOf(event)) / frame.width) * (drag.pans[1] - drag.pans[0])
    moveTo(link, [drag.pans[0] + shift, drag.pans[1] + shift])
  }

  function onPointerUp(event: PointerEvent) {
    setDrag(null)
    if (!drag || drag.pans) return
    if (Math.abs(drag.now - drag.start) >= DRAG_PIXELS) {
      return link.setState({
        range: [valueAt(Math.min(drag.start, drag.now)), valueAt(Math.max(drag.start, drag.now))],
      })
    }
    const point = nearestPoint(event)
    clearTimeout(click.current)
    if (point) click.current = setTimeout(() => onPick?.(point, point.line), DOUBLE_CLICK_MS)
  }

  function onDoubleClick() {
    clearTimeout(click.current)
    settleOn(link, null)
  }

  const isInside = (x: number | null): x is number => x !== null && x >= from && x <= to
  return (
    <div
      ref={area}
      className="pointer"
      role="application"
      aria-label={`Plot of ${title}`}
      tabIndex={0}
      onKeyDown={onKeyDown}
      onBlur={() => link.setState({ cursor: null })}
      style={{ left: frame.left, top: frame.top, width: frame.width, height: frame.height }}
      onPointerDown={onPointerDown}
      onPointerMove={onPointerMove}
      onPointerUp={onPointerUp}
      onPointerLeave={() => link.setState({ cursor: null })}
      onDoubleClick={onDoubleClick}
    >
      {drag && !drag.pans && (
        <div
          className="selection"
          style={{ left: Math.min(drag.start, drag.now), width: Math.abs(drag.now - drag.start) }}
        />
      )}
      {isInside(cursor) && (
        <div className="cursor" style={{ left: frame.toX(cursor) - frame.left }} />
      )}
      {isInside(cursor) &&
        lines.length <= MAX_DOTS &&
        hoveredPoints(lines, cursor).map(({ line, point }, index) => {
          const style = {
            translate: `${frame.toX(point.x) - frame.left}px ${yOf(point.value) || 0}px`,
            background: `var(${colorOfLine(line)})`,
          }
          return isInside(point.x) && <div key={index} className="cursor-dot" style={style} />
        })}
    </div>
  )
}
