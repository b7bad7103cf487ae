// The mean curve of a group of seeds. The verdict and the charts both follow these rules.
import { indexUpTo, interpolate, type Points, type TracePart } from './traces'

type MemberCurve = Pick<TracePart, 'x' | 'nonFinite'>

/** The first and last x, NaN values included. */
export const spanOf = ({ x, nonFinite }: MemberCurve): [from: number, to: number] => [
  Math.min(x[0] ?? Infinity, nonFinite[0]?.x ?? Infinity),
  Math.max(x.at(-1) ?? -Infinity, nonFinite.at(-1)?.x ?? -Infinity),
]

/** Where the span of non-finite values began, if `at` lies in one. */
export function brokenSince({ x, nonFinite }: MemberCurve, at: number): number | undefined {
  const lastFinite = x[indexUpTo(x, at)] ?? -Infinity
  return nonFinite.find((point) => point.x > lastFinite && point.x <= at)?.x
}

export const endsBroken = (curve: MemberCurve): boolean =>
  brokenSince(curve, Infinity) !== undefined

/** As far as all seeds go. One that ended in NaN does not hold the others back. */
export function reachOf(seeds: MemberCurve[]): number {
  const sound = seeds.filter((seed) => !endsBroken(seed))
  return sound.length > 0
    ? Math.min(...sound.map((seed) => spanOf(seed)[1]))
    : Math.max(...seeds.map((seed) => spanOf(seed)[1]))
}

/**
 * The seeds' heights wherever all have one, apart from those that are NaN there. `line` is what
 * is read of a seed, such as its smoothed curve; `index` is a place in `grid`, the densest
 * line that NaN does not cut short.
 */
export function heightsOfSeeds<Line extends Points>(seeds: { curve: MemberCurve; line: Line }[]) {
  const reach = ({ curve }: (typeof seeds)[number]) =>
    endsBroken(curve) ? (curve.x.at(-1) ?? -Number.MAX_VALUE) : Number.MAX_VALUE
  const grid = seeds.toSorted((a, b) => reach(b) - reach(a) || b.line.x.length - a.line.x.length)[0]
    ?.line
  const rows = (grid?.x ?? []).flatMap((at, index) => {
    const values = seeds
      .filter(({ curve }) => brokenSince(curve, at) === undefined)
      .map(({ curve, line }) => ({ curve, value: interpolate(line, at) }))
      // Between its last finite point and its first NaN, a seed has no height either.
      .filter(({ curve, value }) => !(Number.isNaN(value) && endsBroken(curve)))
      .map(({ value }) => value)
    return values.length === 0 || values.some(Number.isNaN) ? [] : [{ at, index, values }]
  })
  return { grid, rows }
}
