// The settings of compared runs, side by side.
import type { ComparedSetting, Comparison } from '@shared/comparison'
import { formatCommand, formatCount, formatSetting, plural } from '@shared/display'
import type { RunOverview, Setting } from '@shared/model'
import {
  isBookkeeping,
  settingIdsFor,
  SETTINGS_NOT_READ,
  settingsById,
} from '../../model/settings/names'
import { valueKey } from '../../model/settings/values'
import { STORED } from '../../model/source-traits'

/** Where and how a run was started, as far as that is known. */
const CIRCUMSTANCES: Record<string, (run: RunOverview) => Setting | undefined> = {
  Commit: ({ launch }) =>
    launch?.git && launch.git.commit.slice(0, 12) + (launch.git.dirty ? ' with changes' : ''),
  Host: ({ launch, host, source }) => (source.kind === STORED && launch?.hostname) || host,
  GPU: ({ facts }) => facts.gpu?.value,
  GPUs: ({ facts }) => facts.gpus?.value,
  Command: ({ launch }) => launch && formatCommand(launch.command),
}

/** For each contender, the value of each of its runs; undefined where a run does not record it. */
interface Row {
  name: string
  values: (Setting | undefined)[][]
}

/** `partial`: some runs lack it, and the others agree. */
type Agreement = 'same' | 'differing' | 'partial'

const distinct = (values: Setting[]) => [
  ...new Map(values.map((value) => [valueKey(value), value])).values(),
]
const recorded = (values: (Setting | undefined)[]) => values.filter((value) => value !== undefined)

function agreementOf({ values }: Row): Agreement {
  const keys = values.map((own) => JSON.stringify(distinct(recorded(own)).map(valueKey).sort()))
  if (new Set(keys.filter((key) => key !== '[]')).size > 1) return 'differing'
  return values.flat().includes(undefined) ? 'partial' : 'same'
}

/** In the result null means not recorded, so a stated null is "None". */
function shown({ name, values }: Row): ComparedSetting {
  const all = distinct(recorded(values.flat()))
  const needsAllDigits = new Set(all.map(formatSetting)).size < all.length
  const cell = (value: Setting) =>
    value === null ? 'None' : needsAllDigits ? String(value) : value
  return {
    name,
    values: values.map((own) => {
      const cells = distinct(recorded(own)).map(cell)
      return cells.length > 1 ? cells.map(formatSetting).join(', ') : (cells[0] ?? null)
    }),
  }
}

export interface SettingsTable {
  rows: Comparison['settings']
  /** The number of differing settings, not counting where and how the runs were started. */
  differing: number
  /** Those that some runs lack, and on which the others agree. */
  partial: number
  all: number
  /** The number of runs with a config that could not be read. */
  unread: number
  commandsDiffer: boolean
}

export function compareSettings(groups: RunOverview[][]): SettingsTable {
  const runs = groups.flat()
  const idOf = settingIdsFor(runs.map((run) => run.settings))
  const byId = new Map(runs.map((run) => [run, settingsById(run.settings, idOf)]))
  const names = new Map<string, string>()
  for (const name of runs.flatMap((run) => Object.keys(run.settings)))
    if (!names.has(idOf(name))) names.set(idOf(name), name)

  const rowOf = (name: string, read: (run: RunOverview) => Setting | undefined) => {
    const row = { name, values: groups.map((group) => group.map(read)) }
    return { ...shown(row), agreement: agreementOf(row) }
  }
  const settings = [...names].map(([id, name]) => rowOf(name, (run) => byId.get(run)!.get(id)))
  const circumstances = Object.entries(CIRCUMSTANCES)
    .map(([name, read]) => rowOf(name, (run) => read(run) ?? undefined))
    .filter(({ values }) => values.some((value) => value !== null))

  const those = (rows: typeof settings, ...wanted: Agreement[]): ComparedSetting[] =>
    rows
      .filter(({ agreement }) => wanted.includes(agreement))
      .map(({ name, values }) => ({ name, values }))
  const choices = settings.filter(({ name }) => !isBookkeeping(name))
  const bookkeeping = settings.filter(({ name }) => isBookkeeping(name))
  return {
    rows: {
      // Settings that all runs record come before those that only some do.
      differing: [
        ...those(choices, 'differing'),
        ...those(circumstances, 'differing', 'partial'),
        ...those(choices, 'partial'),
        ...those(bookkeeping, 'differing', 'partial'),
      ],
      same: those([...settings, ...circumstances], 'same'),
    },
    differing: those(settings, 'differing').length,
    partial: those(settings, 'partial').length,
    all: settings.length,
    unread: runs.filter(({ warnings }) => warnings.some((one) => one.includes(SETTINGS_NOT_READ)))
      .length,
    commandsDiffer: those(circumstances, 'differing').some(({ name }) => name === 'Command'),
  }
}

/** "No setting differs" is said only if every run records every setting, and all were read. */
export function describeSettings(table: SettingsTable, contenders: number): string {
  const { differing, partial, all, unread, commandsDiffer } = table
  if (contenders < 2 || all + unread === 0) return ''
  const shared = all - partial
  const reservations = [
    shared > 0 &&
      partial > 0 &&
      `${formatCount(partial)} ${partial === 1 ? 'is' : 'are'} not recorded for all`,
    unread > 0 && `the config of ${plural(unread, 'run')} could not be read`,
    differing === 0 && commandsDiffer && 'their commands differ',
  ].filter(Boolean)
  return `${[finding(differing, shared, reservations.length === 0), ...reservations].join('; ')}.`
}

function finding(differing: number, shared: number, isComplete: boolean): string {
  if (shared === 0) return 'No setting is recorded for all of them'
  if (differing > 0)
    return `${formatCount(differing)} of ${formatCount(shared)} settings ${differing === 1 ? 'differs' : 'differ'}`
  return isComplete ? 'No setting differs' : `They agree in ${plural(shared, 'setting')}`
}
