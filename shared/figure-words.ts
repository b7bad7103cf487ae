// Formats the efficiency figures.
import { formatDuration, formatValue } from './display'
import type { Figure, FigureUnit, Quantity } from './efficiency'

const PREFIXES = ['', 'k', 'M', 'G', 'T', 'P', 'E', 'Z', 'Y']

function withPrefix(value: number, unit: string): string {
  const power = Math.max(0, Math.min(PREFIXES.length - 1, Math.floor(Math.log10(value) / 3)))
  return `${formatValue(value / 1000 ** power)} ${PREFIXES[power]}${unit}`
}

const percent = (share: number) =>
  Math.abs(share) < 0.01 || share >= 10
    ? formatValue(share * 100, 2)
    : (share * 100).toFixed(1).replace('100.0', '100')

const FORMATS: Record<FigureUnit, (value: number) => string> = {
  count: (value) => formatValue(value),
  share: (value) => `${percent(value)}%`,
  points: (value) => `${percent(value)} points`,
  seconds: (value) =>
    value >= 100
      ? formatDuration(value)
      : value < 1
        ? `${formatValue(value * 1000, 3)} ms`
        : `${formatValue(value)} s`,
  flops: (value) => withPrefix(value, 'FLOP'),
  flopsPerSecond: (value) => withPrefix(value, 'FLOP/s'),
  bytesPerSecond: (value) => withPrefix(value, 'B/s'),
  dollars: (value) => `$${value >= 1e4 ? formatValue(value) : value.toFixed(2)}`,
  kWh: (value) => withPrefix(value * 1000, 'Wh'),
  W: (value) => `${formatValue(value)} W`,
  MHz: (value) => `${formatValue(value)} MHz`,
}

export const formatQuantity = ({ value, unit }: Pick<Quantity, 'value' | 'unit'>): string =>
  value === null ? formatValue(null) : FORMATS[unit](value)

export const describeMissing = ({ missing }: Figure): string => `Needs: ${missing.join(', ')}`
