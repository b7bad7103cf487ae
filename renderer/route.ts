// The place in the app lives in the address, so reload, back and forward work as on any page.
import { create } from 'zustand'
import type { LogPlace } from '@shared/model'

export const TABS = [
  'charts',
  'media',
  'efficiency',
  'log',
  'system',
  'checkpoints',
  'files',
  'code',
  'config',
] as const
export type Tab = (typeof TABS)[number]

const SCREENS = ['run', 'runs', 'compare', 'hosts', 'jobs', 'alerts', 'trash', 'settings'] as const
export type Screen = (typeof SCREENS)[number]

/** A byte or a row of a log. */
export type LogJump = LogPlace | { log: number; row: number }

interface Route {
  screen: Screen
  runId: string | null
  tab: Tab
  /** The baseline first. */
  compared: string[]
  jump: LogJump | null
}

function readRoute(): Route {
  const [, screen, ids = '', tab] = location.hash.split('/')
  return {
    screen: SCREENS.find((one) => one === screen) ?? 'run',
    runId: (screen === 'run' && ids) || null,
    tab: TABS.find((one) => one === tab) ?? 'charts',
    compared: screen === 'compare' ? ids.split(',').filter(Boolean) : [],
    jump: history.state?.jump ?? null,
  }
}

export const useRoute = create<Route>(readRoute)
addEventListener('popstate', () => useRoute.setState(readRoute()))

function go(path: string, replace = false, jump: LogJump | null = null): void {
  const isHere = location.hash === `#/${path}`
  history[replace || isHere ? 'replaceState' : 'pushState']({ jump }, '', `#/${path}`)
  useRoute.setState(readRoute())
}

export function openRun(
  id: string,
  { tab = 'charts', replace = false }: { tab?: Tab; replace?: boolean } = {},
): void {
  go(`run/${id}/${tab}`, replace)
}

/** Without a place, at its end. */
export const openLog = (id: string, jump: LogJump | null): void => go(`run/${id}/log`, false, jump)

export const openScreen = (screen: Exclude<Screen, 'run'>, ids?: string[]): void =>
  go(ids ? `${screen}/${ids.join(',')}` : screen)
