// What the Settings screen reads and changes, apart from webhooks and patterns.
import type { Handlers, PushedEvent } from '@shared/contract'
import type { Catalog } from '../../catalog/catalog'

export function settingsHandlers(
  { database, preferences }: Catalog,
  emit: (event: PushedEvent) => void,
) {
  return {
    'settings.get': () => preferences.settings(),

    'settings.change'(change) {
      database.write(() => {
        for (const [key, value] of Object.entries(change))
          if (value !== undefined) preferences.set(key, value)
      })
      emit({ type: 'settingsChanged', settings: preferences.settings() })
      return null
    },
  } satisfies Partial<Handlers>
}
