// Which setting matters, as the API returns it. docs/sweeps.md has the method.
import type { Direction } from './comparison'
import type { Setting } from './model'
import type { Column } from './run-table'

export interface SettingEffect {
  /** The ids of several settings, if they only ever change together. */
  settings: string[]
  /**
   * - `confounded`: another setting changes with it, so the runs cannot tell the two apart.
   * - `unclear`: its effect is large, but there are too few runs or it depends on other settings.
   */
  standing: 'matters' | 'withinNoise' | 'confounded' | 'unclear'
  /** How far the metric moves from its best value to its worst, with the other settings held. */
  effect: number
  /** Null where neither way is better. */
  best: Setting | null
  /** Set if the best is the lowest or the highest that was tried. */
  edge: 'lowest' | 'highest' | null
}

export interface Sweep {
  answer: string
  /** What to know before trusting it. */
  cautions: string[]
  column: Column | null
  direction: Direction
  /** The ids of the settings that vary, the one that matters most first. */
  settings: string[]
  /** The largest first. Empty with too few runs. */
  effects: SettingEffect[]
  /** One standard deviation: between seeds, or failing those of what the settings leave unexplained. */
  noise: { deviation: number; isOfSeeds: boolean } | null
  /** The ids of the runs that the answer rests on. */
  runs: string[]
}
