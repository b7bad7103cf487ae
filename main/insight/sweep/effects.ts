// Each setting's effect on a metric, from one additive model of all settings.
import type { Direction } from '@shared/comparison'
import { mean } from '@shared/statistics'
import type { SettingEffect, Sweep } from '@shared/sweep'
import { groupBy } from '../../model/group-by'
import { isFitted, termsOf, type Factor } from './factors'
import { chanceOf, Regression, type Variation } from './regression'

export interface Effects {
  effects: SettingEffect[]
  noise: NonNullable<Sweep['noise']>
  /** The model leaves few runs over to judge the noise by. */
  hasFewRuns: boolean
  /** Pairs that mostly change together. */
  confounded: [Factor, Factor][]
  /** Recipes differ by more than their seeds do, in a way that single settings do not explain. */
  hasInteraction: boolean
}

/** For all settings together: one sweep in twenty without any effect is said to have one. */
const FALSE_ALARMS = 0.05
const LEAST_FREEDOM = 2
const LITTLE_FREEDOM = 5
/** The richer first, each with the runs that it must leave over. A line would miss a best in the middle. */
const MODELS = [
  { degree: 3, freedom: 4 },
  { degree: 2, freedom: LEAST_FREEDOM },
]
const CONFOUNDED_SHARE = 0.8
/** In deviations of the noise. */
const LARGE_EFFECT = 2

const countOfTerms = (factors: Factor[], degree: number) =>
  factors.flatMap((factor) => termsOf(factor, degree)).length

export const runsNeededFor = (factors: Factor[]): number =>
  countOfTerms(factors, 2) + 1 + LEAST_FREEDOM

function variationOfSeeds(factors: Factor[], results: number[]): Variation {
  const recipes = groupBy([...results.keys()], (run) =>
    JSON.stringify(factors.map(({ values }) => values[run])),
  )
  let squares = 0
  for (const runs of recipes.values()) {
    const centre = mean(runs.map((run) => results[run]!))
    for (const run of runs) squares += (results[run]! - centre) ** 2
  }
  return { squares, freedom: results.length - recipes.size }
}

/** `heights` has the setting's own part of each run's result. */
function shapeOf(factor: Factor, heights: number[], direction: Direction, degree: number) {
  const { values, levels, isNumeric, isConditional } = factor
  const order = [...heights.keys()]
    .filter((run) => !isConditional || values[run] !== null)
    .sort((a, b) => heights[a]! - heights[b]!)
  const [lowest, highest] = [order[0]!, order.at(-1)!]
  const best = direction === 'neither' ? null : values[direction === 'lower' ? lowest : highest]!
  const hasRange = isNumeric && levels.length > 2
  const edge = best === levels[0] ? 'lowest' : best === levels.at(-1) ? 'highest' : null
  return {
    effect: heights[highest]! - heights[lowest]!,
    // A curve's best is known only roughly.
    best: isFitted(factor, degree) && best !== null ? Number(Number(best).toPrecision(2)) : best,
    edge: hasRange ? edge : null,
  } as const
}

/** Null if there are too few runs. */
export function effectsOf(
  factors: Factor[],
  results: number[],
  direction: Direction,
): Effects | null {
  const fits = ({ degree, freedom }: (typeof MODELS)[number]) =>
    countOfTerms(factors, degree) + 1 + freedom <= results.length
  const degree = MODELS.find(fits)?.degree
  if (!degree) return null

  const terms = factors.flatMap((factor) =>
    termsOf(factor, degree).map((column) => ({ factor, column })),
  )
  const columnsOf = (isMeant: (factor: Factor) => boolean) =>
    [...terms.keys()].filter((at) => isMeant(terms[at]!.factor))
  const target = terms.length
  const regression = new Regression([...terms.map(({ column }) => column), results])
  const whole = regression.fit(target, [...terms.keys()])
  const residual = { squares: whole.unexplained, freedom: results.length - 1 - whole.rank }
  const chanceOfGain = (from: { unexplained: number; rank: number }, to = whole) =>
    chanceOf({ squares: from.unexplained - to.unexplained, freedom: to.rank - from.rank }, residual)

  /** How much of one setting's changes another tells. */
  const overlap = (a: Factor, b: Factor) =>
    mean(
      columnsOf((one) => one === a).map((column) => {
        const left = regression.fit(
          column,
          columnsOf((one) => one === b),
        )
        return 1 - left.unexplained / regression.fit(column, []).unexplained
      }),
    )
  const confounded = factors.flatMap((a, at) =>
    factors
      .slice(at + 1)
      .filter((b) => Math.max(overlap(a, b), overlap(b, a)) >= CONFOUNDED_SHARE)
      .map((b): [Factor, Factor] => [a, b]),
  )

  const effects = factors.map((factor): SettingEffect => {
    const partners = confounded.filter((pair) => pair.includes(factor)).flat()
    const without = regression.fit(
      target,
      columnsOf((one) => one !== factor),
    )
    const limit = FALSE_ALARMS / factors.length
    // Where the runs cannot part it from others, it is credited with all that it can explain.
    const isHidden = whole.rank - without.rank < columnsOf((one) => one === factor).length
    const isShown = !isHidden && chanceOfGain(without) < limit
    const isTangled = !isShown && (isHidden || partners.length > 0)
    const held = columnsOf(
      (one) => one !== factor && (!isTangled || (partners.length > 0 && !partners.includes(one))),
    )
    const own = columnsOf((one) => one === factor)
    const fit = regression.fit(target, [...own, ...held])
    const heights = results.map((_, run) =>
      own.reduce((sum, at, index) => sum + fit.weights[index]! * terms[at]!.column[run]!, 0),
    )
    const mayMatter = isTangled && chanceOfGain(regression.fit(target, held), fit) < limit
    const standing = isShown ? 'matters' : mayMatter ? 'confounded' : 'withinNoise'
    const shape = shapeOf(factor, heights, direction, degree)
    return { settings: factor.settings, standing, ...shape, edge: isShown ? shape.edge : null }
  })

  const seeds = variationOfSeeds(factors, results)
  const isOfSeeds = seeds.freedom >= LEAST_FREEDOM
  const { squares, freedom } = isOfSeeds ? seeds : residual
  const misfit = {
    squares: residual.squares - seeds.squares,
    freedom: residual.freedom - seeds.freedom,
  }
  const deviation = Math.sqrt(squares / freedom)
  const hasFewRuns = residual.freedom < LITTLE_FREEDOM
  const hasInteraction =
    factors.length > 1 && isOfSeeds && chanceOf(misfit, seeds) < FALSE_ALARMS / 5
  // A weak test that finds nothing does not make a large effect noise.
  for (const one of hasFewRuns || hasInteraction ? effects : [])
    if (one.standing === 'withinNoise' && one.effect > LARGE_EFFECT * deviation)
      one.standing = 'unclear'
  const isNoise = ({ standing }: SettingEffect) => Number(standing === 'withinNoise')
  return {
    effects: effects.sort((a, b) => isNoise(a) - isNoise(b) || b.effect - a.effect),
    noise: { deviation, isOfSeeds },
    hasFewRuns,
    confounded,
    hasInteraction,
  }
}
