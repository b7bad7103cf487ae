import type { AlertKind } from './alerts'

export const THEMES = ['system', 'light', 'dark'] as const
export type Theme = (typeof THEMES)[number]

/** Each is a preference of the catalog, under its name here. */
export interface AppSettings {
  theme: Theme
  mutedAlerts: AlertKind[]
  /** The app stays in the tray when its window is closed. */
  keepsWatching: boolean
  /** The desktop app starts in the tray when the user logs in. */
  startsAtLogin: boolean
  /** An open app or server keeps rolling backups of the catalog. */
  backsUp: boolean
  /** Of one GPU-hour, for runs that state none. */
  price: number | null
}

export const DEFAULT_SETTINGS: AppSettings = {
  theme: 'system',
  mutedAlerts: [],
  keepsWatching: true,
  startsAtLogin: false,
  backsUp: true,
  price: null,
}
