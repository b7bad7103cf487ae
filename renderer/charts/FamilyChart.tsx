import { useMemo, useState } from 'react'
import { formatCount } from '@shared/display'
import type { ChartSpec } from '@shared/layout'
import type { SeriesSummary } from '@shared/model'
import { IconButton } from '../ui/Icon'
import { COLORS } from '@shared/charts/palette'
import { Chart, type ChartProps } from './Chart'
import { describeOutliers, LEAST_MEMBERS } from '@shared/families'
import { HeatChart } from './HeatChart'

const MOST_IN_OVERLAY = 16
/** More lines than this cannot be drawn at all. */
const MOST_LINES = 1000

interface Props extends ChartProps {
  /** Those of its lines that are series of the run. */
  series: SeriesSummary[]
  view?: ChartSpec['view']
}

/** Any number of one run's series: as lines, or as a heat map where there are many. */
export function FamilyChart({ series, view, ...chart }: Props) {
  const { title, lines } = chart
  const [turned, setTurned] = useState<{ from: Props['view']; to: Props['view'] }>()
  const isFamily = series.length >= LEAST_MEMBERS
  const outliers = useMemo(() => isFamily && describeOutliers(series), [isFamily, series])
  const chosen = turned && turned.from === view ? turned.to : view
  const isHeatMap =
    lines.length > MOST_LINES ||
    (lines.length > 0 && (chosen ? chosen === 'heatmap' : lines.length > MOST_IN_OVERLAY))
  if (!isFamily && !isHeatMap) return <Chart {...chart} />

  const isCrowded = lines.length > COLORS
  const note = (isCrowded || outliers) && (
    <p className="chart-note muted clip name" title={outliers || undefined}>
      {formatCount(lines.length)} series.{' '}
      {outliers ? (
        <span className="outliers">{outliers}.</span>
      ) : (
        'None stands out at its end or its peak.'
      )}
    </p>
  )
  const tools = (
    <>
      {chart.tools}
      <IconButton
        icon={isHeatMap ? 'lines' : 'cells'}
        label={`Show ${title} as ${isHeatMap ? 'lines' : 'a heat map'}`}
        isDisabled={lines.length > MOST_LINES}
        onClick={() => setTurned({ from: view, to: isHeatMap ? 'lines' : 'heatmap' })}
      />
    </>
  )
  const Shown = isHeatMap ? HeatChart : Chart
  return <Shown {...chart} note={note} tools={tools} isTerse={isCrowded} />
}
