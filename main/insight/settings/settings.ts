// A run's settings, gathered from its log, its config files and its command.
import type { Setting } from '@shared/model'
import { traitsOf } from '../../model/format-traits'
import { wordsOf } from '../../model/roles'
import { parseSetting, valueKey } from '../../model/settings/values'
import type { Observation } from '../../model/run'
import type { Stream } from '../../model/stream'
import { settingsOfCommand } from './from-command'

/** A job's variables were all given on purpose, often in place of options. */
export const settingsOfEnvironment = (env: Record<string, string>): Record<string, Setting> =>
  Object.fromEntries(
    Object.entries(env).map(([name, value]) => [`env.${name}`, parseSetting(value)]),
  )

export const configsLast = (streams: Stream[]): Stream[] =>
  streams.toSorted((a, b) => Number(b.keepsText) - Number(a.keepsText))

/** The same for all runs of a sweep, as the names of logs and event files are not. */
function kindOfSource({ keepsText, path, format }: Stream): string {
  if (keepsText) return 'log'
  return traitsOf({ format }).spansFiles ? format : path.split(/[\\/]/).at(-1)!
}

/** The command beats a config, which beats the log. What another file overrules stays as `lr (log)`. */
export function settingsOfRun(streams: Stream[], command: string[]): Record<string, Setting> {
  const settings = new Map<string, Setting>()
  const sources = new Map<string, string>()
  for (const stream of configsLast(streams)) {
    const source = kindOfSource(stream)
    for (const [name, value] of Object.entries(stream.digest.settings)) {
      const earlier = settings.get(name)
      const isOverruled =
        earlier !== undefined &&
        sources.get(name) !== source &&
        valueKey(earlier) !== valueKey(value)
      if (isOverruled) settings.set(`${name} (${sources.get(name)})`, earlier)
      settings.set(name, value)
      sources.set(name, source)
    }
  }
  // An event file has `optim/lr` for a config's `optim.lr`.
  for (const [name, value] of settings) {
    const twin = name.includes('/') ? settings.get(name.replaceAll('/', '.')) : undefined
    if (twin !== undefined && valueKey(twin) === valueKey(value)) settings.delete(name)
  }
  return { ...Object.fromEntries(settings), ...settingsOfCommand(command) }
}

/** For each setting, the file or the other place that it was read from. */
export function sourcesOfSettings(
  streams: Stream[],
  { launch, job }: Observation,
): Record<string, string> {
  const from = (settings: object, source: string) =>
    Object.keys(settings).map((name) => [name, source])
  return Object.fromEntries([
    ...configsLast(streams).flatMap(({ digest, path }) =>
      from(digest.settings, path.split(/[\\/]/).at(-1)!),
    ),
    ...from(job && launch ? settingsOfEnvironment(launch.env) : {}, "the job's variables"),
    ...from(settingsOfCommand(launch?.command ?? []), 'the command'),
    ...(job?.tracking ? from(job.tracking.settings, job.tracking.batch) : []),
  ])
}

/** A run's settings are searched for many names, and splitting them into words is most of that. */
const numbersOf = new WeakMap<object, { words: string; entry: [string, number] }[]>()

/** The first positive number among the settings whose last name fits, trying the names in order. */
export function findSetting(
  settings: Record<string, Setting>,
  names: RegExp[],
): [name: string, value: number] | undefined {
  let numbers = numbersOf.get(settings)
  if (!numbers) {
    numbers = Object.entries(settings)
      .filter((entry): entry is [string, number] => typeof entry[1] === 'number' && entry[1] > 0)
      // The `epochs` of one stage in a list are not the run's.
      .filter(([name]) => !/\.\d+\./.test(name))
      .map((entry) => ({
        words: wordsOf(entry[0].replace(/^[\w.-]*\.(?=\w)/, '')).join(' '),
        entry,
      }))
    numbersOf.set(settings, numbers)
  }
  return names.map((wanted) => numbers.find(({ words }) => wanted.test(words))).find(Boolean)?.entry
}

const TOTAL_STEPS = [
  /^total (optimization|training|train) steps$/,
  /^(max|total|num) (train |training )?(steps|iters?|iterations|updates?|timesteps)$/,
  /^(train|training) (steps|iters)$/,
  /^(iters|steps|iterations)$/,
]
const TOTAL_EPOCHS = [
  /^(max|num|total|n|scheduled|number of) (train |training )?epochs?$/,
  /^(epochs|nepochs?|num passes)$/,
]

export function plannedLength(settings: Record<string, Setting>): {
  steps: number | null
  epochs: number | null
} {
  return {
    steps: findSetting(settings, TOTAL_STEPS)?.[1] ?? null,
    epochs: findSetting(settings, TOTAL_EPOCHS)?.[1] ?? null,
  }
}
