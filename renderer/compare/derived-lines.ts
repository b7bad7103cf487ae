// The lines that a comparison makes out of its runs' own: means of seeds, and differences.
import type { Contender } from '@shared/comparison'
import type { Trace } from '@shared/model'
import { brokenSince, endsBroken, heightsOfSeeds } from '@shared/seed-mean'
import { deviation, mean } from '@shared/statistics'
import { interpolate, unbroken, type TracePart } from '@shared/traces'
import type { DrawnLine } from '../charts/lines'

const latest = (line: DrawnLine): TracePart | undefined => unbroken(line.traces).at(-1)

/** Each segment's value at the first segment's points, as far as all of them reach. */
function inStep(segments: TracePart[]) {
  const { x, count } = segments[0]!.means
  return x
    .map((at, index) => ({
      at,
      count: count[index]!,
      values: segments.map(({ means }) => interpolate(means, at)),
    }))
    .filter(({ values }) => !values.some(Number.isNaN))
}

function traceOf(
  rows: { at: number; count: number }[],
  y: number[],
  nonFinite: Trace['nonFinite'],
): Trace {
  const x = rows.map(({ at }) => at)
  return {
    attempt: 1,
    superseded: false,
    log: null,
    x,
    y,
    offset: [],
    means: { x, y, count: rows.map(({ count }) => count) },
    nonFinite,
  }
}

/** As in the verdict, a seed is left out where it is NaN. The band is one standard deviation. */
function meanOf(seeds: DrawnLine[], name: string): DrawnLine {
  const segments = seeds.flatMap((line) => latest(line) ?? [])
  if (segments.length < 2) return { ...(seeds.find(latest) ?? seeds[0]!), label: name }
  const { grid, rows } = heightsOfSeeds(segments.map((curve) => ({ curve, line: curve.means })))
  const centres = rows.map(({ values }) => mean(values))
  const edge = (sign: number) =>
    rows.map(({ values }, index) => centres[index]! + sign * (deviation(values) || 0))
  const places = rows.map(({ at, index }) => ({ at, count: grid!.count[index]! }))
  const inAll = segments
    .flatMap(({ nonFinite }) => nonFinite)
    .filter(({ x }) => segments.every((seed) => brokenSince(seed, x) !== undefined))
    .sort((a, b) => a.x - b.x)
  const broken = segments.filter(endsBroken).length
  return {
    ...seeds[0]!,
    label: `${name} (n=${segments.length}${broken > 0 ? `, ${broken} NaN` : ''})`,
    traces: [traceOf(places, centres, inAll)],
    band: { low: edge(-1), high: edge(1) },
  }
}

export function linesOfContenders(lines: DrawnLine[], contenders: Contender[]): DrawnLine[] {
  return contenders.flatMap(({ name, runs }) => {
    const own = lines.filter((line) => runs.some(({ id }) => id === line.run))
    return own.length === 0 ? [] : meanOf(own, name)
  })
}

/** Each line less the first, which thereby lies at zero. */
export function differences(lines: DrawnLine[]): DrawnLine[] {
  const baseline = lines[0] && latest(lines[0])
  return lines.map((line) => {
    const own = latest(line)
    if (!own || !baseline) return { ...line, traces: [], band: undefined }
    const rows = inStep([own, baseline])
    const gaps = rows.map(({ values }) => values[0]! - values[1]!)
    return { ...line, band: undefined, traces: [traceOf(rows, gaps, own.nonFinite)] }
  })
}
