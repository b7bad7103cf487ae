import {
  CartesianGrid,
  Line,
  LineChart,
  ResponsiveContainer,
  Tooltip,
  XAxis,
  YAxis,
} from 'recharts'
import { formatValue } from '@shared/display'
import type { PrCurve } from '@shared/media'
import type { MediaViewProps } from './media-view'

const UNIT_AXIS = {
  type: 'number',
  domain: [0, 1],
  ticks: [0, 0.25, 0.5, 0.75, 1],
  stroke: 'var(--muted)',
  tickLine: false,
  axisLine: false,
  fontSize: 11,
} as const

function Curve({ curve }: { curve: PrCurve }) {
  const points = curve.thresholds.map((threshold, at) => ({
    threshold,
    precision: curve.precision[at]!,
    recall: curve.recall[at]!,
  }))
  const describe = (point: (typeof points)[number] | undefined) =>
    point && (
      <p className="card pr-point">
        {Object.entries(point)
          .map(([name, value]) => `${name} ${formatValue(value, 3)}`)
          .join(' · ')}
      </p>
    )
  return (
    <ResponsiveContainer height={220}>
      <LineChart data={points} margin={{ top: 8, right: 12, bottom: 10 }}>
        <CartesianGrid stroke="var(--grid)" />
        <XAxis
          {...UNIT_AXIS}
          dataKey="recall"
          label={{ value: 'Recall', position: 'insideBottom', offset: -6, fill: 'var(--muted)' }}
        />
        <YAxis
          {...UNIT_AXIS}
          width={52}
          label={{ value: 'Precision', angle: -90, position: 'insideLeft', fill: 'var(--muted)' }}
        />
        <Tooltip
          isAnimationActive={false}
          content={({ payload }) => describe(payload?.[0]?.payload)}
        />
        <Line
          dataKey="precision"
          stroke="var(--color-0)"
          strokeWidth={1.5}
          dot={points.length < 3}
          isAnimationActive={false}
        />
      </LineChart>
    </ResponsiveContainer>
  )
}

export const PrCurves = ({ shown }: MediaViewProps) =>
  shown.map(({ text }, at) => text && <Curve key={at} curve={JSON.parse(text)} />)
