// What the screens remember. Several windows share it, so each change names only what it changes.
import type { Handlers, Payload } from '@shared/contract'
import { UsageError } from '@shared/errors'
import type { Catalog } from '../../catalog/catalog'
import { isObject } from '../../formats/structured/json'

const TABLE = 'table'
const MAX_VIEWS = 500

export function preferenceHandlers({ database, preferences }: Catalog) {
  function fieldsOf(key: string): Record<string, unknown> {
    const saved = preferences.ofScreen(key)
    return isObject(saved) ? saved : {}
  }
  const change = (key: string, fields: object) =>
    preferences.setOfScreen(key, { ...fieldsOf(key), ...fields })

  return {
    'preferences.get': ({ key }) => preferences.ofScreen(key),

    'preferences.set'({ key, value }) {
      preferences.setOfScreen(key, value)
      return null
    },

    'preferences.change'({ key, fields }) {
      database.write(() => change(key, fields))
      return null
    },

    'metrics.direct': ({ metric, direction }) =>
      database.write(() => {
        preferences.setDirections({ ...preferences.directions(), [metric]: direction })
        return null
      }),

    'views.save': ({ name, view }) =>
      database.write(() => {
        const views = (fieldsOf(TABLE).views ?? []) as Payload<'views.save'>[]
        const others = views.filter((one) => one.name !== name)
        if (view !== null && others.length === views.length && views.length >= MAX_VIEWS)
          throw new UsageError(`There can be at most ${MAX_VIEWS} saved views. Remove one first.`)
        change(TABLE, { views: view === null ? others : [...others, { name, view }] })
        return views.find((one) => one.name === name)?.view ?? null
      }),
  } satisfies Partial<Handlers>
}
