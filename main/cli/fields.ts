// Picks parts of a run, as in `show --fields state,settings.lr,series.loss.min`.
import { UsageError } from '@shared/errors'
import type { RunDetail } from '@shared/model'
import { suggestion } from '@shared/suggestion'
import { select } from './choosing'
import type { Ask } from './client'

/** Told where a value is not what its name may suggest. */
type Note = (text: string) => void

/** A run has these only at times. */
const OCCASIONAL = { queuePlace: null }
const MAX_LISTED = 20

/** A list's items go by their key, by the role that they lead, and by their place from 0. */
function partsOf(value: object): Map<string, unknown> {
  if (!Array.isArray(value)) return new Map(Object.entries(value))
  const by = (field: string) =>
    value.flatMap((item): [string, unknown][] => (item?.[field] ? [[item[field], item]] : []))
  const led = by('role').filter(([role]) => role !== 'other')
  return new Map([...Object.entries(value), ...led.reverse(), ...by('key')])
}

/** A name may hold dots itself, so the longest one that fits is meant. */
const nameAtStart = (path: string, names: string[]) =>
  names
    .filter((name) => path === name || path.startsWith(`${name}.`))
    .sort((a, b) => b.length - a.length)[0]

/** What lies within something unknown is unknown too. */
function partAt(value: unknown, path: string, within: string): unknown {
  if (value === null) return null
  const parts = typeof value === 'object' ? partsOf(value) : new Map<string, unknown>()
  const names = [...parts.keys()]
  const name = nameAtStart(path, names)
  if (name === path) return parts.get(name)
  if (name) return partAt(parts.get(name), path.slice(name.length + 1), `${within}${name}.`)
  const some = names.filter((one) => !/^\d+$/.test(one)).slice(0, MAX_LISTED)
  const hint =
    suggestion(path, names) ||
    suggestion(path.split('.')[0]!, names) ||
    (some.length > 0 ? ` There are: ${some.join(', ')}.` : '')
  throw new UsageError(`This run has no field "${within}${path}".${hint}`)
}

/** A name that is no field is read as a column of `ls`. */
async function fieldOf(ask: Ask, run: RunDetail, name: string, note: Note): Promise<unknown> {
  const whole = { ...OCCASIONAL, ...run }
  const fields = Object.keys(whole)
  if (nameAtStart(name, fields)) return partAt(whole, name, '')
  try {
    const request = { among: [run.id], columns: [name], takesArchived: true }
    const { rows, notes } = await select(ask, request)
    notes.forEach((text) => note(text))
    if (rows[0]?.testColumns) note(`${name} is of the test split, as there is no validation one.`)
    return rows[0]?.cells[0] ?? null
  } catch (error) {
    if (!(error instanceof UsageError)) throw error
    const hint =
      suggestion(name.split('.')[0]!, fields) || / Did you mean .*/.exec(error.message)?.[0]
    if (error.message.startsWith('No run has'))
      throw new UsageError(`This run has no field, setting or metric "${name}".${hint ?? ''}`)
    throw error
  }
}

export async function fieldsOf(ask: Ask, run: RunDetail, names: string[], note: Note) {
  const entries: [string, unknown][] = []
  for (const name of names) entries.push([name, await fieldOf(ask, run, name, note)])
  return Object.fromEntries(entries)
}
