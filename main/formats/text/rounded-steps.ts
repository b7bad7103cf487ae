// Works out steps that are printed rounded, such as `step:12K`, from the spacing of the lines.
import type { Setting } from '@shared/model'
import type { Rounding } from '../evidence/verdicts'
import { magnitudeOf } from './numbers'

export const emptyRoundedStepState = () => ({
  last: null as number | null,
  /** Between the last two steps that were printed in full. */
  spacing: null as number | null,
})

const NAMES_SPACING = /(?:^|[._])log(?:ging)?_(?:freq|every|interval|steps|every_n_steps)$/

function statedSpacing(settings: Record<string, Setting>): number | null {
  const [, value] = Object.entries(settings).find(([name]) => NAMES_SPACING.test(name)) ?? []
  return Number.isInteger(value) && (value as number) > 0 ? (value as number) : null
}

/** Without a known spacing, or where that does not fit, a step is what was printed. */
export function exactStep(
  state: ReturnType<typeof emptyRoundedStepState>,
  value: number,
  printed: string,
  { settings, rounded }: { settings: Record<string, Setting>; rounded: Rounding | undefined },
): number {
  const magnitude = magnitudeOf(printed)
  if (rounded && magnitude !== null && state.last === null)
    Object.assign(state, { last: rounded.firstStep - rounded.spacing, spacing: rounded.spacing })
  const { last } = state
  if (magnitude === null) {
    // A rounded step may be followed by a remark about the same step in full.
    if (last !== null && value > last && value < 1000) state.spacing = value - last
    if (value < 1000) state.last = value
    return value
  }
  const spacing =
    state.spacing ?? statedSpacing(settings) ?? (last !== null && last < 1000 ? last : 0)
  const precision = 10 ** (magnitude - (/\.(\d+)/.exec(printed)?.[1]?.length ?? 0))
  if (!spacing || spacing >= precision) return (state.last = value)

  state.spacing = spacing
  // The printed step may be rounded to the nearest, or cut off.
  const next = (last ?? -Infinity) + spacing
  const fits = next >= value - precision / 2 && next < value + precision
  const earliest = Math.ceil((value - precision / 2) / spacing) * spacing
  return (state.last = fits ? next : earliest)
}
