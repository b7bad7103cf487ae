// Colours for values, which rise evenly in lightness and stay apart for colour-blind readers.
import { quantile } from '@shared/statistics'

/** Five stops of viridis. */
const STOPS = [
  [68, 1, 84],
  [59, 82, 139],
  [33, 145, 140],
  [94, 201, 98],
  [253, 231, 37],
] as const
/** This share of the values at each end takes the end's colour, so that one spike leaves the rest readable. */
const SATURATED = 0.002
const LOG_SPAN = 20

export const HEAT_GRADIENT = `linear-gradient(90deg, ${STOPS.map((stop) => `rgb(${stop.join(' ')})`).join(', ')})`

/** `share` goes from 0 to 1. */
export function heatColor(share: number): number[] {
  const place = Math.max(0, Math.min(1, share)) * (STOPS.length - 1)
  const [below, above] = [STOPS[Math.floor(place)]!, STOPS[Math.ceil(place)]!]
  return below.map((part, at) => Math.round(part + (place % 1) * (above[at]! - part)))
}

export function heatScale(values: number[]) {
  const ends = values.length > 1 / SATURATED ? [SATURATED, 1 - SATURATED] : [0, 1]
  const [low, high] = ends.map((share) => quantile(values, share)) as [number, number]
  const isLog = low > 0 && high >= LOG_SPAN * low
  const warp = (value: number) => (isLog ? Math.log(Math.max(value, low)) : value)
  const shareOf = (value: number) =>
    high > low ? (warp(value) - warp(low)) / (warp(high) - warp(low)) : 0.5
  return { low, high, isLog, shareOf }
}
