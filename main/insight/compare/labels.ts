// Tells runs of one name apart by what differs: their settings, else their folders, else their starts.
import { formatSetting } from '@shared/display'
import { FACT_KEYS, type RunSummary, type Setting } from '@shared/model'
import { groupBy } from '../../model/group-by'
import { isBookkeeping, isSeed, shortSettingId } from '../../model/settings/names'
import { valueKey } from '../../model/settings/values'
import { shorten } from '../../model/shorten'

export interface Namesake {
  run: Pick<RunSummary, 'source' | 'host' | 'project' | 'startedAt' | 'addedAt'>
  /** By their ids. */
  settings: Record<string, Setting>
}

const MAX_SETTINGS = 3
const MAX_VALUE_LENGTH = 24
const OWN_FOLDER = /^[\da-f]{8,32}(#\d+)?$/

const keyOf = ({ settings }: Namesake, id: string) =>
  Object.hasOwn(settings, id) ? valueKey(settings[id]!) : undefined

/** The few that tell the most runs apart. Facts follow from settings, and so come last. */
function tellingSettings(runs: Namesake[]): string[] {
  const differs = (id: string) => new Set(runs.map((run) => keyOf(run, id))).size > 1
  const isInMany = (id: string) => runs.filter((run) => keyOf(run, id) !== undefined).length > 1
  const all = [...new Set(runs.flatMap(({ settings }) => Object.keys(settings)))].filter(
    (id) => !isBookkeeping(id) && !/\([^()]*\)$/.test(id) && differs(id),
  )
  const takesValues = (id: string) => new Set(runs.flatMap((run) => keyOf(run, id) ?? [])).size > 1
  const isFact = (id: string) => FACT_KEYS.some((key) => key === id)
  const varying = all.filter((id) => takesValues(id) && !isFact(id))
  // A switch that only some were given tells them apart too, unless the others recorded nothing.
  const hasSettings = runs.every(({ settings }) => Object.keys(settings).length > 0)
  const left = [
    ...varying,
    ...all.filter((id) => !varying.includes(id) && (hasSettings || isInMany(id))),
  ]

  const chosen: string[] = []
  const kindsWith = (ids: string[]) =>
    new Set(runs.map((run) => JSON.stringify(ids.map((id) => keyOf(run, id))))).size
  while (chosen.length < MAX_SETTINGS && left.length > 0) {
    const gains = left.map((id) => kindsWith([...chosen, id]) - (varying.includes(id) ? 0 : 0.5))
    const gain = Math.max(...gains)
    if (gain <= kindsWith(chosen)) break
    chosen.push(...left.splice(gains.indexOf(gain), 1))
  }
  const shown =
    varying.length <= MAX_SETTINGS
      ? [...new Set([...varying, ...chosen])].slice(0, Math.max(MAX_SETTINGS, chosen.length))
      : chosen
  return (kindsWith(shown) < kindsWith(chosen) ? chosen : shown).sort(
    (a, b) => Number(isSeed(a)) - Number(isSeed(b)) || (a < b ? -1 : 1),
  )
}

function bySettings(runs: Namesake[]): string[] {
  const ids = tellingSettings(runs)
  const shortIds = ids.map(shortSettingId)
  const nameOf = (id: string, at: number) =>
    shortIds.indexOf(shortIds[at]!) === shortIds.lastIndexOf(shortIds[at]!) &&
    shortIds[at] !== 'name'
      ? shortIds[at]!
      : id
  return runs.map(({ settings }) =>
    ids
      .flatMap((id, at) =>
        Object.hasOwn(settings, id)
          ? `${nameOf(id, at)}=${shorten(formatSetting(settings[id]!), MAX_VALUE_LENGTH)}`
          : [],
      )
      .join(' '),
  )
}

/** The last name in their paths that is not the same for all. Stepwatch's own folders are named by ids. */
function byFolder(runs: Namesake[]): string[] {
  const paths = runs.map(({ run }) => run.source.path.split(/[\\/]/).reverse())
  const depth = paths[0]!.findIndex((name, at) => paths.some((other) => other[at] !== name))
  return paths.map((names) => (OWN_FOLDER.test(names[depth] ?? '') ? '' : (names[depth] ?? '')))
}

const startOf = ({ run }: Namesake) => run.startedAt ?? run.addedAt

function byStart(runs: Namesake[]): string[] {
  const format = new Intl.DateTimeFormat(undefined, {
    month: 'short',
    day: 'numeric',
    hour: 'numeric',
    minute: '2-digit',
  })
  return runs.map((run) => format.format(startOf(run)))
}

function byOrder(runs: Namesake[]): string[] {
  const inOrder = runs.toSorted((a, b) => startOf(a) - startOf(b))
  const places = new Map(inOrder.map((run, at) => [run, at + 1]))
  return runs.map((run) => `#${places.get(run)}`)
}

const TIE_BREAKERS: ((runs: Namesake[]) => string[])[] = [
  (runs) => runs.map(({ run }) => run.project ?? ''),
  (runs) => runs.map(({ run }) => run.host),
  byFolder,
  byStart,
  byOrder,
]

/** One for each run, and no two alike. The one run that was given nothing special may have none. */
export function labelsOf(runs: Namesake[]): string[] {
  const labels = bySettings(runs)
  for (const tied of groupBy([...runs.keys()], (at) => labels[at]).values()) {
    if (tied.length === 1) continue
    const own = tied.map((at) => runs[at]!)
    for (const tell of TIE_BREAKERS) {
      const words = tell(own)
      if (words.includes('') || new Set(words).size < own.length) continue
      tied.forEach((at, index) => (labels[at] = `${labels[at]} ${words[index]}`.trim()))
      break
    }
  }
  return labels
}
