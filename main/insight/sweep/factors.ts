// A sweep's settings as the terms of a regression.
import type { Setting } from '@shared/model'
import { deviation, mean } from '@shared/statistics'
import { isBookkeeping, isSeed } from '../../model/settings/names'

export interface Factor {
  settings: string[]
  /** One for each run. */
  values: Setting[]
  /** The distinct values, rising if they are numbers. */
  levels: Setting[]
  isNumeric: boolean
}

/** Up to this many values of a number are each given an effect of their own. */
const FEW_LEVELS = 6
/** A setting that spans this factor was most likely swept in powers. */
const LOG_SPAN = 10

function factorOf(id: string, values: Setting[]): Factor {
  const levels = [...new Set(values)]
  const isNumeric = levels.every((level) => typeof level === 'number')
  if (isNumeric) levels.sort((a, b) => Number(a) - Number(b))
  return { settings: [id], values, levels, isNumeric }
}

/** Names the groups into which a setting parts the runs. */
const partitionOf = ({ values }: Factor) => {
  const numbers = new Map([...new Set(values)].map((value, at) => [value, at]))
  return values.map((value) => numbers.get(value)).join()
}

/** The settings that vary. Those that part the runs alike are one factor. */
export function factorsOf(runs: Record<string, Setting>[]): Factor[] {
  const ids = [...new Set(runs.flatMap(Object.keys))].filter(
    (id) => !isSeed(id) && !isBookkeeping(id),
  )
  const factors = new Map<string, Factor>()
  for (const id of ids) {
    const factor = factorOf(
      id,
      runs.map((settings) => settings[id] ?? null),
    )
    const isAllDifferent = factor.levels.length === runs.length
    // A text that no two runs share is a name.
    if (factor.levels.length < 2 || (isAllDifferent && !factor.isNumeric && runs.length > 2))
      continue
    const identity = isAllDifferent ? id : partitionOf(factor)
    const twin = factors.get(identity)
    if (twin) twin.settings.push(id)
    else factors.set(identity, factor)
  }
  return [...factors.values()]
}

/** Its columns. A number is fitted by a polynomial of at most that degree, and by its levels beyond 3. */
export function termsOf({ values, levels, isNumeric }: Factor, degree: number): number[][] {
  if (!isNumeric || levels.length <= (degree > 3 ? FEW_LEVELS : degree + 1))
    return levels.slice(1).map((level) => values.map((value) => Number(value === level)))
  const [low, high] = [Number(levels[0]), Number(levels.at(-1))]
  const places = values.map(
    low > 0 && high >= LOG_SPAN * low ? (value) => Math.log(Number(value)) : Number,
  )
  const [centre, spread] = [mean(places), deviation(places)]
  return Array.from({ length: Math.min(degree, 3) }, (_, power) =>
    places.map((place) => ((place - centre) / spread) ** (power + 1)),
  )
}
