// The parts of a plot that follow a pan or a zoom frame by frame. The canvas is only stretched
// meanwhile, since redrawing hundreds of lines takes many frames.
import type { RefObject } from 'react'
import { useStore } from 'zustand'
import type { DrawnAxis } from '@shared/model'
import { ticksAlong } from '@shared/charts/axis-words'
import type { ChartLink, Range } from './chart-link'
import { frameOver, type Frame } from './frame'
import type { DrawnLine, PickedPoint } from './lines'
import { scaleAlong } from './plot-scales'
import { Pointer } from './Pointer'

const TICK_DROP = 17

interface Props {
  title: string
  width: number
  axis: DrawnAxis
  canvas: RefObject<HTMLCanvasElement | null>
  /** The frame and the range that the canvas was drawn for. */
  frame: Frame
  drawn: Range
  lines: DrawnLine[]
  link: ChartLink
  onPick?(point: PickedPoint, line: DrawnLine): void
}

export function Viewport({ width, axis, canvas, frame: still, drawn, ...rest }: Props) {
  const wanted = useStore(rest.link, ({ moving, range }) => moving ?? range)
  const { domain, ticks } = scaleAlong(axis, wanted ?? drawn, width)
  const [from, to] = domain
  const frame = frameOver(still, domain)

  const stretch = (drawn[1] - drawn[0]) / (to - from)
  const shift = frame.toX(drawn[0]) - frame.left * stretch
  const isAhead = from !== drawn[0] || to !== drawn[1]
  const clipPath = `inset(0 ${width - frame.left - frame.width}px 0 ${frame.left}px)`
  return (
    <>
      <div className="plot-layer" style={isAhead ? { clipPath } : undefined}>
        <canvas
          ref={canvas}
          style={isAhead ? { transform: `matrix(${stretch}, 0, 0, 1, ${shift}, 0)` } : undefined}
        />
      </div>
      <svg className="plot-layer x-ticks" aria-hidden>
        {ticksAlong(axis, ticks).map(({ at, label }) => (
          <text key={at} x={frame.toX(at)} y={frame.top + frame.height + TICK_DROP}>
            {label}
          </text>
        ))}
      </svg>
      <Pointer {...rest} frame={frame} domain={domain} />
    </>
  )
}
