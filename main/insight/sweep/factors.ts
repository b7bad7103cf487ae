// A sweep's settings as the terms of a regression.
import type { Setting } from '@shared/model'
import { deviation, mean } from '@shared/statistics'
import { isBookkeeping, isSeed } from '../../model/settings/names'

export interface Factor {
  settings: string[]
  /** One for each run. */
  values: Setting[]
  /** The distinct values but null, rising if they are numbers. */
  levels: Setting[]
  isNumeric: boolean
  /** Another setting decides which runs have it, as the optimizer does for momentum. It is judged among those. */
  isConditional: boolean
}

/** Up to so many values of a number are each given an effect of their own: more if each was run twice. */
const FEW_LEVELS = { once: 6, repeated: 20 }
/** A setting that spans this factor was most likely swept in powers. */
const LOG_SPAN = 10

function factorOf(id: string, values: Setting[]): Factor {
  const levels = [...new Set(values)].filter((value) => value !== null)
  const isNumeric = levels.every((level) => typeof level === 'number')
  if (isNumeric) levels.sort((a, b) => Number(a) - Number(b))
  return { settings: [id], values, levels, isNumeric, isConditional: false }
}

/** Names the groups into which a setting parts the runs. */
const partitionOf = ({ values }: Factor) => {
  const numbers = new Map([...new Set(values)].map((value, at) => [value, at]))
  return values.map((value) => numbers.get(value)).join()
}

const varyingIn = (runs: Record<string, Setting>[]) =>
  [...new Set(runs.flatMap(Object.keys))]
    .filter((id) => !isSeed(id) && !isBookkeeping(id))
    .map((id) =>
      factorOf(
        id,
        runs.map((settings) => settings[id] ?? null),
      ),
    )
    .filter(({ values }) => values.some((value) => value !== values[0]))

const isAllDifferent = ({ values }: Factor) => new Set(values).size === values.length
const isName = (factor: Factor) =>
  !factor.isNumeric && isAllDifferent(factor) && factor.values.length > 2

/** The settings whose text no two runs share, so that nothing can be learnt of it. */
export const namesIn = (runs: Record<string, Setting>[]): string[] =>
  varyingIn(runs)
    .filter(isName)
    .flatMap(({ settings }) => settings)

function decidesOn({ values: own, levels }: Factor, { values }: Factor): boolean {
  const withIt = new Set(own.filter((_, run) => values[run] !== null))
  return (
    levels.length <= FEW_LEVELS.once &&
    own.every((value, run) => values[run] !== null || !withIt.has(value))
  )
}

/** The settings that vary. Those that part the runs alike are one factor. */
export function factorsOf(runs: Record<string, Setting>[]): Factor[] {
  const byIdentity = new Map<string, Factor>()
  for (const factor of varyingIn(runs).filter((one) => !isName(one))) {
    // Two numbers that are drawn anew for each run part the runs alike, and are still independent.
    const isDrawn =
      factor.levels.length > 2 &&
      factor.levels.length === factor.values.filter((one) => one !== null).length
    const identity = isDrawn ? factor.settings[0]! : partitionOf(factor)
    const twin = byIdentity.get(identity)
    if (twin) twin.settings.push(...factor.settings)
    else byIdentity.set(identity, factor)
  }
  const factors = [...byIdentity.values()]
  const complete = factors.filter(({ values }) => !values.includes(null))
  for (const factor of factors.filter((one) => !complete.includes(one) && one.levels.length > 1))
    factor.isConditional = complete.some((other) => decidesOn(other, factor))
  return factors
}

/** Whether it is fitted by a curve, and not value by value. */
export function isFitted({ values, levels, isNumeric }: Factor, degree: number): boolean {
  const isRepeated = values.filter((value) => value !== null).length >= 2 * levels.length
  return (
    isNumeric &&
    levels.length > (degree > 2 ? FEW_LEVELS[isRepeated ? 'repeated' : 'once'] : degree + 1)
  )
}

/** On a log scale, 0 lies a factor of ten below the smallest other value. */
function scaleOf(levels: number[]): (value: number) => number {
  const smallest = levels[levels[0] === 0 ? 1 : 0]!
  const isLog =
    smallest > 0 &&
    levels.at(-1)! >= LOG_SPAN * smallest &&
    levels[levels.length >> 1]! < levels.at(-1)! / 3
  return isLog ? (value) => Math.log(value || smallest / LOG_SPAN) : Number
}

/** Its columns. Each adds up to 0 over the runs that have the setting, and is 0 for the others. */
export function termsOf(factor: Factor, degree: number): number[][] {
  const { values, levels, isConditional } = factor
  const present = values.filter((value) => value !== null)
  let shapes = levels.slice(1).map((level) => (value: Setting) => Number(value === level))
  if (isFitted(factor, degree)) {
    const scale = scaleOf(levels as number[])
    const places = present.map((value) => scale(Number(value)))
    const [centre, spread] = [mean(places), deviation(places)]
    shapes = Array.from(
      { length: degree },
      (_, power) => (value) => ((scale(Number(value)) - centre) / spread) ** (power + 1),
    )
  }
  const terms = shapes.map((shape) => {
    const centre = mean(present.map(shape))
    return values.map((value) => (value === null ? 0 : shape(value) - centre))
  })
  const isSetApart = present.length < values.length && !isConditional
  return isSetApart ? [...terms, values.map((value) => Number(value === null))] : terms
}
