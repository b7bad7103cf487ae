import { create } from 'zustand'
import type { Payload } from '@shared/contract'
import { request } from './bridge'

const SAVE_DELAY_MS = 300

/**
 * A store whose state lives in the catalog, and so is there at the next start. It saves only the
 * fields that were changed here, so that two windows keep each other's.
 */
export function savedStore<State extends object>(key: string, defaults: State) {
  const use = create<State>(() => defaults)
  /** What has been changed here, and so outranks a saved state that arrives later. */
  const changed: Partial<State> = {}
  let unsaved: Partial<State> = {}
  let saving: ReturnType<typeof setTimeout> | undefined

  function save(): void {
    const fields: Payload<'preferences.change'>['fields'] = JSON.parse(JSON.stringify(unsaved))
    saving = undefined
    unsaved = {}
    request('preferences.change', { key, fields }).catch(() => {})
  }

  function change(update: Partial<State>): void {
    Object.assign(changed, update)
    Object.assign(unsaved, update)
    use.setState(update)
    clearTimeout(saving)
    saving = setTimeout(save, SAVE_DELAY_MS)
  }

  request('preferences.get', { key }).then(
    (saved) => use.setState({ ...(saved as State), ...changed }),
    () => {},
  )
  addEventListener('pagehide', () => saving && save())
  return { use, change }
}
