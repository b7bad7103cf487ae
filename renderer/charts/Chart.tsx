import './charts.css'
import { useEffect, useMemo, useRef, useState, type ReactNode } from 'react'
import { useStore } from 'zustand'
import { axisName } from '@shared/display'
import type { Axis, Curve } from '@shared/model'
import { useRequest } from '../api/queries'
import { useIsOnScreen, useSize, useThrottled } from '../ui/hooks'
import { IconButton } from '../ui/Icon'
import { paletteColor } from '../ui/palette'
import type { ChartLink, Range } from './chart-link'
import { useChartSettings } from './chart-settings'
import type { CheckpointMark } from './draw'
import { figureOf } from './figure'
import { FigureDialog } from './FigureDialog'
import { Legend } from './Legend'
import {
  extentOf,
  idOfLine,
  withReplaced,
  withTraces,
  type ChartLine,
  type DrawnLine,
  type PickedPoint,
} from './lines'
import { Plot } from './Plot'
import { fitsLogScale, lookOf } from './plot-scales'

const NO_CURVES: Curve[] = []
const NO_MARKS: Curve['restarts'] = []
const NO_CHECKPOINTS: CheckpointMark[] = []
/** Widths are rounded up to this, so that resizing a window does not ask again for every pixel. */
const COLUMN_STEP = 100
/** With hundreds of lines, none can be told from its neighbours pixel by pixel. */
const MAX_COLUMNS_IN_ALL = 20_000
const MIN_COLUMNS = 60
/** A chart with this few lines is also fetched during a pan or a zoom, every `REDRAW_MS`. */
const FEW_LINES = 4
const REDRAW_MS = 150
const PANE = { minWidth: 260, height: 210, label: 20 }

export interface ChartProps {
  title: string
  lines: ChartLine[]
  axis: Axis
  link: ChartLink
  /** What the x axis covers at least, so that the charts of a run line up. */
  extent?: Range | null
  /** Set for lines of several runs, in place of one run's restarts. */
  marks?: Curve['restarts']
  checkpoints?: CheckpointMark[]
  /** Makes the lines to draw, such as means, from those that were fetched. */
  derive?(lines: DrawnLine[]): DrawnLine[]
  /** Gives each line a plot of its own, all with the same scales. */
  hasPanes?: boolean
  className?: string
  isPlain?: boolean
  tools?: ReactNode
  onPick?(point: PickedPoint, line: DrawnLine): void
}

/** A card that fetches and draws its curves only while it is on screen. */
export function Chart(props: ChartProps) {
  const { title, lines, axis, link, extent, marks, derive, hasPanes, isPlain } = props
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

  const columns = Math.min(
    Math.ceil(width / COLUMN_STEP) * COLUMN_STEP,
    Math.max(MIN_COLUMNS, Math.floor(MAX_COLUMNS_IN_ALL / lines.length)),
  )
  const wanted = { curves: lines.map(({ run, key }) => ({ run, key })), axis, range, columns }
  const { data, asked, error } = useRequest('series.curves', isOnScreen ? wanted : null, {
    runs: lines.map(({ run }) => run),
  })
  const curves = (asked?.axis === axis && data) || NO_CURVES
  const drawn = useMemo(() => {
    const fetched = withTraces(lines, curves)
    return derive ? derive(fetched) : fetched
  }, [lines, curves, derive])
  const showsReplaced = useStore(link, (state) => state.showsReplaced)
  const hasReplaced = drawn.some(({ traces }) => traces.some(({ superseded }) => superseded))
  useEffect(() => {
    if (hasReplaced) link.setState({ hasReplaced })
  }, [hasReplaced, link])
  const panes = useMemo(() => drawn.map((line) => [line]), [drawn])
  const own = extentOf(drawn)
  const shown =
    asked?.range ??
    (own && extent ? ([Math.min(own[0], extent[0]), Math.max(own[1], extent[1])] as Range) : own)

  const wantsLog = useChartSettings((settings) => settings.isLogScale) && !isPlain
  const staysLinear = wantsLog && shown && !fitsLogScale(withReplaced(drawn, showsReplaced), shown)

  const across = Math.max(1, Math.min(panes.length, Math.floor(width / PANE.minWidth)))
  const common = isOnScreen &&
    shown &&
    curves !== NO_CURVES && {
      title,
      fitted: drawn,
      restarts: marks ?? curves[0]?.restarts ?? NO_MARKS,
      checkpoints: props.checkpoints ?? NO_CHECKPOINTS,
      axis,
      shown,
      link,
      isPlain,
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
          isTerse={!!marks}
          isPointedAt={isPointedAt}
          shown={shown}
        />
      </header>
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
        {!shown && (error || curves !== NO_CURVES) && (
          <p className="muted">
            {error ??
              (derive && own === null && curves.some(({ traces }) => traces.length > 0)
                ? 'These curves have no stretch in common.'
                : `The ${axisName(axis).toLowerCase()} of these points is not known.`)}
          </p>
        )}
      </div>
      {isSaving && common && (
        <FigureDialog
          title={title}
          render={(name) =>
            figureOf({
              ...common,
              title: name,
              lines: withReplaced(drawn, showsReplaced),
              look: lookOf(useChartSettings.getState(), isPlain),
            })
          }
          onClose={() => setIsSaving(false)}
        />
      )}
    </section>
  )
}
