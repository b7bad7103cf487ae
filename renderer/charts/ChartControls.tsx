import type { ReactNode } from 'react'
import { useStore } from 'zustand'
import type { Axis, RunOverview } from '@shared/model'
import { axisName } from '@shared/display'
import type { ChartLink } from './chart-link'
import { changeChartSettings, useChartSettings } from './chart-settings'

interface Props {
  axes: Axis[]
  axis: Axis
  link: ChartLink
  timeIsApproximate?: boolean
  children?: ReactNode
}

const isSeries = (axis: Axis) => axis.startsWith('series:')

const MAX_SERIES_OFFERED = 200

/** The axes that a run offers. The wanted one is among them if the run has it at all. */
export function axesOf(
  { axes, series }: Pick<RunOverview, 'axes' | 'series'>,
  wanted: Axis,
): Axis[] {
  const all = series.map(({ key }): Axis => `series:${key}`)
  return [...axes, ...all.filter((one, at) => at < MAX_SERIES_OFFERED || one === wanted)]
}

export function ChartControls({ axes, axis, link, timeIsApproximate, children }: Props) {
  const { smoothing, isLogScale, ignoresOutliers } = useChartSettings()
  const isZoomed = useStore(link, (state) => state.range !== null)
  const hasReplaced = useStore(link, (state) => state.hasReplaced)
  const showsReplaced = useStore(link, (state) => state.showsReplaced)
  return (
    <div className="row chart-controls">
      {isZoomed && (
        <button className="link-button" onClick={() => link.setState({ range: null })}>
          Reset zoom
        </button>
      )}
      <label className="row">
        <span className="muted">X axis</span>
        <select
          value={axis}
          onChange={(event) => changeChartSettings({ axis: event.target.value as Axis })}
        >
          {axes
            .filter((one) => !isSeries(one))
            .map((one) => (
              <option key={one} value={one}>
                {one === 'time' && timeIsApproximate ? 'Time (approximate)' : axisName(one)}
              </option>
            ))}
          <optgroup label="Another series">
            {axes.filter(isSeries).map((one) => (
              <option key={one} value={one}>
                {axisName(one)}
              </option>
            ))}
          </optgroup>
        </select>
      </label>
      <label className="row">
        <span className="muted">Smoothing</span>
        <input
          type="range"
          min={0}
          max={1}
          step={0.05}
          value={smoothing}
          onChange={(event) => changeChartSettings({ smoothing: Number(event.target.value) })}
        />
      </label>
      <button
        className="button"
        aria-pressed={isLogScale}
        title="A logarithmic y axis, on the charts whose values are mostly positive"
        onClick={() => changeChartSettings({ isLogScale: !isLogScale })}
      >
        Log y
      </button>
      <button
        className="button"
        aria-pressed={!ignoresOutliers}
        title="Stretch the y axis to the wildest values"
        onClick={() => changeChartSettings({ ignoresOutliers: !ignoresOutliers })}
      >
        Outliers
      </button>
      {hasReplaced && (
        <button
          className="button"
          aria-pressed={showsReplaced}
          title="Show the steps that a resume replaced"
          onClick={() => link.setState({ showsReplaced: !showsReplaced })}
        >
          Replaced
        </button>
      )}
      {children}
    </div>
  )
}
