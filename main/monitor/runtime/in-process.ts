// A monitor in the caller's own thread, for a command: it starts faster than a worker does.
import { existsSync, rmSync } from 'node:fs'
import type { Bridge } from '@shared/bridge'
import { Catalog } from '../../catalog/catalog'
import { IN_MEMORY } from '../../catalog/database'
import { temporaryFolder } from '../../catalog/drafts'
import { homeAt } from '../../hosts/local/home'
import type { MonitorOptions } from '../monitor'
import { dispatch } from './dispatch'
import { MonitorLifecycle } from './lifecycle'

export type { AskUser } from '../../hosts/ssh/answers'

export interface ConnectOptions extends Pick<MonitorOptions, 'askUser' | 'onEvent' | 'timeoutMs'> {
  /**
   * - `open` fails at once if the catalog cannot be opened.
   * - `lazy` is for the requests that replace such a catalog.
   * - `scratch` reads as the user's catalog would, and keeps nothing.
   */
  catalog?: 'open' | 'lazy' | 'scratch'
}

export interface Connection extends Pick<Bridge, 'request'> {
  close(): void
}

/** Gives a scratch catalog the user's patterns and corrections. */
function copyTeaching(path: string, { preferences }: Catalog): void {
  let catalog: Catalog | undefined
  try {
    if (!existsSync(path)) return
    catalog = Catalog.open(path)
    preferences.setPatterns(catalog.preferences.patterns())
    preferences.setCorrections(catalog.preferences.corrections())
  } catch {
    // A scratch reading is of use even beside a damaged catalog.
  } finally {
    catalog?.close()
  }
}

export function connect({ catalog = 'open', ...options }: ConnectOptions): Connection {
  const scratch = catalog === 'scratch' && temporaryFolder('inspect')
  const home = scratch ? { ...homeAt(scratch), catalog: IN_MEMORY } : homeAt()
  const lifecycle = new MonitorLifecycle({ ...options, home })
  if (catalog !== 'lazy') lifecycle.open()
  if (scratch) copyTeaching(homeAt().catalog, lifecycle.open().catalog)
  return {
    request: ((name, payload) => dispatch(lifecycle, name, payload)) as Bridge['request'],
    close() {
      lifecycle.close()
      if (scratch) rmSync(scratch, { recursive: true, force: true })
    },
  }
}
