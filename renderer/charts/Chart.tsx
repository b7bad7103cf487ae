import './charts.css'
import { useEffect, useMemo, useRef, useState, type ReactNode } from 'react'
import { useStore } from 'zustand'
import { axisName } from '@shared/display'
import type { Curve } from '@shared/model'
import { useIsOnScreen, useSize, useThrottled } from '../ui/hooks'
import { IconButton } from '../ui/Icon'
import { paletteColor } from '@shared/charts/palette'
import type { ChartLink } from './chart-link'
import { useChartSettings } from './chart-settings'
import { ChartFigureDialog } from './ChartFigureDialog'
import type { CheckpointMark } from './draw'
import { Legend } from './Legend'
import { idOfLine, withReplaced, type DrawnLine, type PickedPoint } from './lines'
import { Plot } from './Plot'
import { fitsLogScale, lookOf, type OwnLook } from './plot-scales'
import { useCurves, type CurveSource } from './use-curves'

const NO_MARKS: Curve['restarts'] = []
const NO_CHECKPOINTS: CheckpointMark[] = []
/** Widths are rounded up to this, so that resizing a window does not ask again for every pixel. */
const COLUMN_STEP = 100
/** A chart with this few lines is also fetched during a pan or a zoom, every `REDRAW_MS`. */
const FEW_LINES = 4
const REDRAW_MS = 150
const PANE = { minWidth: 260, height: 210, label: 20 }

export interface ChartProps extends CurveSource {
  title: string
  link: ChartLink
  /** Set for lines of several runs, in place of one run's restarts. */
  marks?: Curve['restarts']
  checkpoints?: CheckpointMark[]
  /** Gives each line a plot of its own, all with the same scales. */
  hasPanes?: boolean
  className?: string
  /** Ignores the user's smoothing and log scale. */
  isPlain?: boolean
  look?: OwnLook
  /** Its lines are named only under the pointer. */
  isTerse?: boolean
  /** Goes under the title. */
  note?: ReactNode
  /** Said in place of a plot that has no lines. */
  emptyText?: string
  tools?: ReactNode
  onPick?(point: PickedPoint, line: DrawnLine): void
}

function whyEmpty({ derive, axis, emptyText }: ChartProps, curves: Curve[]): string {
  if (derive && curves.some(({ traces }) => traces.length > 0))
    return 'These curves have no stretch in common.'
  return emptyText ?? `The ${axisName(axis).toLowerCase()} of these points is not known.`
}

/** A card that fetches and draws its curves only while it is on screen. */
export function Chart(props: ChartProps) {
  const { title, lines, axis, link, marks, hasPanes, isPlain } = props
  const plot = useRef<HTMLDivElement>(null)
  const { width, height } = useSize(plot)
  const isOnScreen = useIsOnScreen(plot) && width > 0
  const keepsUp = lines.length <= FEW_LINES
  const range = useThrottled(
    useStore(link, (state) => (isOnScreen ? (keepsUp && state.moving) || state.range : null)),
    REDRAW_MS,
  )
  const [isPointedAt, setIsPointedAt] = useState(false)
  const [isSaving, setIsSaving] = useState(false)

  const limits = range ?? props.look?.xRange ?? null
  const pixels = isOnScreen ? Math.ceil(width / COLUMN_STEP) * COLUMN_STEP : 0
  const { curves, drawn, shown, error } = useCurves(props, limits, pixels)
  const showsReplaced = useStore(link, (state) => state.showsReplaced)
  const hasReplaced = drawn.some(({ traces }) => traces.some(({ superseded }) => superseded))
  useEffect(() => {
    if (hasReplaced) link.setState({ hasReplaced })
  }, [hasReplaced, link])
  const panes = useMemo(() => drawn.map((line) => [line]), [drawn])

  const look = lookOf(useChartSettings(), isPlain, props.look)
  const staysLinear =
    look.isLogScale && shown && !fitsLogScale(withReplaced(drawn, showsReplaced), shown)

  const across = Math.max(1, Math.min(panes.length, Math.floor(width / PANE.minWidth)))
  const common = isOnScreen &&
    shown &&
    curves && {
      title,
      fitted: drawn,
      restarts: marks ?? curves[0]?.restarts ?? NO_MARKS,
      checkpoints: props.checkpoints ?? NO_CHECKPOINTS,
      axis,
      shown,
      link,
      look,
      showsReplaced,
      onPick: props.onPick,
    }

  return (
    <section
      className={`card chart ${hasPanes ? 'paned' : ''} ${props.className ?? ''}`}
      aria-label={title}
      onPointerEnter={() => setIsPointedAt(true)}
      onPointerLeave={() => setIsPointedAt(false)}
      onFocus={() => setIsPointedAt(true)}
      onBlur={() => setIsPointedAt(false)}
    >
      <header className="row">
        <h2 className="clip name" title={title}>
          {title}
        </h2>
        {staysLinear && (
          <span className="muted scale-note" title="Too few values are positive for Log y">
            Linear: values ≤ 0
          </span>
        )}
        <div className="chart-tools">
          {props.tools}
          <IconButton
            icon="save"
            label={`Save ${title} as an image`}
            isDisabled={!common}
            onClick={() => setIsSaving(true)}
          />
        </div>
        <Legend
          lines={drawn}
          axis={axis}
          link={link}
          isTerse={!!marks || props.isTerse}
          isPointedAt={isPointedAt}
          shown={shown}
        />
      </header>
      {props.note}
      <div
        ref={plot}
        className="plot"
        style={hasPanes ? { height: Math.ceil(panes.length / across) * PANE.height } : undefined}
      >
        {common && !hasPanes && <Plot {...common} lines={drawn} width={width} height={height} />}
        {common &&
          hasPanes &&
          panes.map((pane) => (
            <div
              key={idOfLine(pane[0]!)}
              className="pane"
              style={{ width: Math.floor(width / across) }}
            >
              <div className="row muted" style={{ height: PANE.label }}>
                <span className="dot" style={{ background: paletteColor(pane[0]!.color) }} />
                <span className="clip name">{pane[0]!.label}</span>
              </div>
              <div className="pane-plot">
                <Plot
                  {...common}
                  lines={pane}
                  width={Math.floor(width / across)}
                  height={PANE.height - PANE.label}
                />
              </div>
            </div>
          ))}
        {curves && !shown && <p className="muted">{whyEmpty(props, curves)}</p>}
        {!curves && error && <p className="muted">{error}</p>}
      </div>
      {isSaving && common && (
        <ChartFigureDialog
          title={title}
          source={props}
          range={limits}
          look={look}
          showsReplaced={showsReplaced}
          onClose={() => setIsSaving(false)}
        />
      )}
    </section>
  )
}
