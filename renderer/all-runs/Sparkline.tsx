import { leadingSeries } from '@shared/leading-series'
import type { Curve, RunSummary } from '@shared/model'
import { paletteColor } from '@shared/charts/palette'

export const SPARKLINE = { width: 72, height: 20, columns: 24 }

export const sparklineKey = ({ headline }: RunSummary): string | undefined =>
  leadingSeries(headline)?.key

export function Sparkline({ curve, color }: { curve: Curve | undefined; color: number }) {
  const x = curve?.traces.flatMap(({ means }) => means.x) ?? []
  const y = curve?.traces.flatMap(({ means }) => means.y) ?? []
  const { width, height } = SPARKLINE
  const placed = (values: number[], size: number) => {
    const [low, high] = [Math.min(...values), Math.max(...values)]
    return values.map((value) => 1 + (size - 2) * (high > low ? (value - low) / (high - low) : 0.5))
  }
  const heights = placed(y, height)
  const points = placed(x, width).map((left, index) => `${left},${height - heights[index]!}`)
  return (
    <svg width={width} height={height} aria-hidden>
      <polyline
        points={points.join(' ')}
        fill="none"
        stroke={paletteColor(color)}
        strokeWidth={1.4}
        strokeLinejoin="round"
      />
    </svg>
  )
}
