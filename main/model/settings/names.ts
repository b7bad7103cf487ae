// Lines up the settings of different trainers, and tells choices from bookkeeping.
import { memoized } from '@shared/memoized'
import type { Setting } from '@shared/model'
import { valueKey } from './values'

/** Opens the warning of a run whose config could not be read. */
export const SETTINGS_NOT_READ = 'Its settings were not read'

const SYNONYMS = new Map([
  ['learning_rate', 'lr'],
  ['num_train_epochs', 'epochs'],
  ['num_epochs', 'epochs'],
  ['max_epochs', 'epochs'],
  ['random_seed', 'seed'],
])

/** `--Learning-Rate` and `lr` have the same id. */
export const settingId = memoized((name) => {
  const plain = name.toLowerCase().replace(/[-\s]+/g, '_')
  return SYNONYMS.get(plain) ?? plain
})

/** What a user would type for `optim.learning_rate`. */
export const shortSettingId = (name: string): string => settingId(name.split(/[./]/).at(-1)!)

type Settings = Record<string, Setting>

/** The ids that one run spells in two ways with two values, such as `LR` beside `lr`. */
function ambiguousIds(settings: Settings): string[] {
  const seen = new Map<string, string>()
  return Object.entries(settings).flatMap(([name, value]) => {
    const id = settingId(name)
    if (!seen.has(id)) seen.set(id, valueKey(value))
    return seen.get(id) === valueKey(value) ? [] : [id]
  })
}

/**
 * Gives ids under which these runs' settings line up, and none hides another. A single letter
 * keeps its case, since `T` and `t` are different symbols.
 */
export function settingIdsFor(runs: Settings[]): (name: string) => string {
  const ambiguous = new Set(runs.flatMap(ambiguousIds))
  return (name) =>
    /(^|\.)[A-Z]$/.test(name) || ambiguous.has(settingId(name)) ? name : settingId(name)
}

export const settingsById = (
  settings: Settings,
  idOf = settingIdsFor([settings]),
): Map<string, Setting> =>
  new Map(Object.entries(settings).map(([name, value]) => [idOf(name), value]))

/** `seed (2)` and `seed (log)` are further values of `seed`. */
const baseId = (id: string) => settingId(id).replace(/_\([^()]*\)$/, '')

export const isSeed = (id: string): boolean =>
  /(^|[_./])((random|manual|rng)?seeds?|seed_(everything|value|number|id)|random_?state)$/.test(
    baseId(id),
  )

const BOOKKEEPING =
  /(^|[_./])((out(put)?|log(ging)?|save|run|work|ckpt|checkpoint|results?|exp|experiment|model_save|tensorboard|tb|root)_?(dir|path|folder|file)|(run|exp|experiment|job)_?(name|id)|out|output|save|save_(to|as|name)|dirpath|logger[\w.]*\.(name|version|id)|dist_url|gpu_id|pid|port|hostname|timestamp|date|start_time|local_rank)$|^_?wandb[_.]/

/** It differs between any two runs, and says nothing about how they trained. */
export const isBookkeeping = (id: string): boolean => BOOKKEEPING.test(baseId(id))
