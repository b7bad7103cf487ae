// A run's recipe: its configuration apart from its seed and its output paths. Runs with the same
// recipe are seeds of one experiment.
import type { RunOverview, Setting } from '@shared/model'
import { isBookkeeping, isSeed, settingsById } from '../../model/settings/names'
import { valueKey } from '../../model/settings/values'

export const SEED_IN_NAME = /[-_./ ]*seed[-_= ]?(\d+)/i
const PATH = /[\\/]|\.[a-z]\w*$/i
/** These name either the run (`name: train2`) or its model (`name: resnet50`). */
const LABEL = /^(name|id|tag|label|comment|suffix|prefix|version|exp|experiment|run)$/i
/** Settings that choose GPUs. Only their kind and number matter: `cuda:0` equals `cuda:1`. */
const DEVICE = /(^|[._])(device|gpu|(device|gpu)_ids?|visible_devices)$/
const PROGRAM_OR_CONFIG = /^[^=]*\.(py|sh|[cm]?js|ya?ml|json|toml|gin)$/

export interface Recipe {
  run: RunOverview
  /** The name that the run first had, so that renaming changes no group. */
  name: string
  /** From its settings, or else from a name such as `walk-seed2`. Empty if it is not recorded. */
  seeds: Setting[]
  choices: Map<string, Setting>
  /** The script, and any config file that is an argument of its own. */
  files: string[]
  /** With no other settings, or a seed that only the name tells, the names must match too. */
  needsName: boolean
}

const lastPart = (path: string) => path.split(/[\\/]/).findLast(Boolean) ?? ''

function filesOf(command: string[]): string[] {
  const [program, ...configs] = command.filter((word) => PROGRAM_OR_CONFIG.test(word))
  const isOptionValue = (word: string) => command[command.indexOf(word) - 1]?.startsWith('--')
  return program ? [lastPart(program), ...configs.filter((word) => !isOptionValue(word))] : []
}

export function recipeOf(run: RunOverview, name: string): Recipe {
  const settings = [...settingsById(run.settings)].sort(([a], [b]) => (a < b ? -1 : 1))
  const stated = settings
    .filter(([id, value]) => isSeed(id) && value !== null && typeof value !== 'boolean')
    .map(([, value]) => value)
  const inName = SEED_IN_NAME.exec(name)?.[1]
  const outputs = [
    run.source.path,
    ...settings.filter(([id]) => isBookkeeping(id)).map(([, to]) => to),
  ]
  const namesOutput = (id: string, value: Setting) =>
    LABEL.test(id) && outputs.some((path) => lastPart(String(path)) === String(value))
  const choices = settings.filter(
    ([id, value]) => !isSeed(id) && !isBookkeeping(id) && !namesOutput(id, value),
  )
  return {
    run,
    name,
    seeds: stated.length > 0 || inName === undefined ? stated : [Number(inName)],
    choices: new Map(choices),
    files: filesOf(run.launch?.command ?? []),
    needsName: choices.length === 0 || stated.length === 0,
  }
}

export const seedOf = ({ seeds }: Recipe): string => seeds.join('/')

/** Whether two runs' texts differ only where each has its own seed: `adam_1.pt` and `adam_2.pt`. */
export function differOnlyInSeed(a: Recipe, b: Recipe, read: (recipe: Recipe) => string): boolean {
  const partsOf = (recipe: Recipe) =>
    read(recipe)
      .replace(SEED_IN_NAME, '')
      .split(/(\d+(?:\.\d+)?)/)
  const [ours, theirs] = [partsOf(a), partsOf(b)]
  const isOwnSeed = ({ seeds }: Recipe, part = '') => part !== '' && seeds.includes(Number(part))
  return (
    ours.length === theirs.length &&
    ours.every(
      (part, at) => part === theirs[at] || (isOwnSeed(a, part) && isOwnSeed(b, theirs[at])),
    )
  )
}

function agreeOn(id: string, a: Recipe, b: Recipe): boolean {
  const [ours, theirs] = [a.choices.get(id), b.choices.get(id)]
  if (ours === undefined || theirs === undefined) return false
  if (valueKey(ours) === valueKey(theirs)) return true
  const kindOf = (device: Setting) => String(device).replace(/(?<![\w-])\d(?!\w)/g, '0')
  if (DEVICE.test(id)) return kindOf(ours) === kindOf(theirs)
  if (typeof ours !== 'string' || typeof theirs !== 'string') return false
  // `efficientnet_b1` with seed 1 is still another model than `efficientnet_b0` with seed 0.
  const mayCarrySeed = LABEL.test(id) || PATH.test(ours) || SEED_IN_NAME.test(ours)
  return mayCarrySeed && differOnlyInSeed(a, b, ({ choices }) => String(choices.get(id)))
}

/** The ids of the settings in which two runs differ, their seeds aside. */
export const differingChoices = (a: Recipe, b: Recipe): string[] =>
  [...new Set([...a.choices.keys(), ...b.choices.keys()])].filter((id) => !agreeOn(id, a, b))

/** What keeps two runs from being seeds of one recipe, in words. */
export function differences(a: Recipe, b: Recipe): string[] {
  const found = differingChoices(a, b)
  if (!differOnlyInSeed(a, b, ({ files }) => files.join(' '))) found.push('the command')
  const isNameNeeded = found.length === 0 && (a.needsName || b.needsName)
  return isNameNeeded && !differOnlyInSeed(a, b, ({ name }) => name) ? ['name'] : found
}
