// Lays the values of a setting or a metric along an axis.
import { byName } from '@shared/by-name'
import { formatSetting, formatValue } from '@shared/display'
import type { Setting } from '@shared/model'
import { labelled } from '@shared/charts/axis-words'
import type { Range } from '../charts/chart-link'
import { yScale } from '@shared/charts/scales'

export interface SettingScale {
  domain: Range
  ticks: { at: number; label: string }[]
  isLog: boolean
  /** Texts take the places 0, 1, 2 and so on. */
  place(value: Setting): number
}

/** A setting that spans this factor was most likely swept in powers. */
const LOG_SPAN = 20
const FEW_VALUES = 10
const MOST_NAMES = 16

export const inOrder = (a: Setting, b: Setting): number =>
  typeof a === 'number' && typeof b === 'number'
    ? a - b
    : Number(b === null) - Number(a === null) || byName(String(a), String(b))

/** The runs that lack a number lie a little below those that have it. */
function withPlaceForNone({ domain: [from, to], ticks, isLog }: SettingScale): SettingScale {
  const below = (share: number) =>
    isLog ? from * (from / to) ** share : from - share * (to - from)
  const none = below(0.15)
  return {
    domain: [below(0.2), to],
    ticks: [{ at: none, label: formatSetting(null) }, ...ticks],
    isLog,
    place: (value) => (value === null ? none : Number(value)),
  }
}

export function settingScale(values: Setting[], isMetric = false): SettingScale {
  const distinct = [...new Set(values)]
  const numbers = distinct.filter((value) => typeof value === 'number')
  if (
    numbers.length > FEW_VALUES &&
    numbers.length === distinct.length - 1 &&
    distinct.includes(null)
  )
    return withPlaceForNone(settingScale(numbers))
  if (distinct.length === 0 || !distinct.every((value) => typeof value === 'number')) {
    const names = [...new Set(distinct.sort(inOrder).map(formatSetting))]
    const stride = Math.ceil(names.length / MOST_NAMES)
    return {
      domain: [-0.5, names.length - 0.5],
      ticks: names.map((label, at) => ({ at, label })).filter(({ at }) => at % stride === 0),
      isLog: false,
      place: (value) => names.indexOf(formatSetting(value)),
    }
  }
  const isLog =
    Math.min(...distinct) > 0 && Math.max(...distinct) >= LOG_SPAN * Math.min(...distinct)
  const { domain, ticks } = yScale([distinct], 6, { isLog, ignoresOutliers: false })!
  const hasFew = !isMetric && distinct.length <= FEW_VALUES
  return {
    domain,
    isLog,
    place: Number,
    ticks: hasFew ? labelled(distinct, (tick) => formatValue(tick)) : labelled(ticks),
  }
}

/** From 0 at the low end to 1 at the high one. */
export function shareOn({ domain, isLog }: SettingScale, place: number): number {
  const warp = isLog ? Math.log : Number
  return (warp(place) - warp(domain[0])) / (warp(domain[1]) - warp(domain[0]))
}
