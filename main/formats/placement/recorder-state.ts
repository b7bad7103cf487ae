// What a recorder remembers from one slice to the next.
import type { FactKey } from '@shared/model'
import { emptyDigest, type Digest } from '../../model/digest'
import type { Point } from '../../model/points'
import type { SeriesLabel } from '../../model/series'
import type { OpenSeries } from './open-series'

export const trackIdentity = (key: string, rank: number | null): string =>
  rank === null ? key : `${key}\0${rank}`

export interface RecorderState {
  digest: Digest
  tracks: Map<string, OpenSeries>
  /** The file was rewritten, and nothing new has come yet. */
  isReplaying: boolean
  /** The names of what a log said before it was written over, and has not said again. */
  outdated: { settings: string[]; facts: FactKey[] } | null
  /** Values of counted lines that a later line for the same step replaced. */
  replaced?: number
}

export const emptyRecorderState = (): RecorderState => ({
  digest: emptyDigest(),
  tracks: new Map(),
  isReplaying: false,
  outdated: null,
})

/** A series' newest point, which the catalog holds only provisionally. */
export interface HeldPoint extends SeriesLabel {
  point: Point
}

/** Rebuilds the state from what an older reader has stored. */
export function resumedRecorderState(digest: Digest, held: HeldPoint[]): RecorderState {
  const state = { ...emptyRecorderState(), digest }
  for (const { key, rank, split, unit, byEpoch, point } of held) {
    const series = {
      key,
      rank,
      split,
      unit,
      byEpoch,
      isCounted: !byEpoch,
      held: point,
      lastGap: 0,
      valuesInPlace: 0,
    }
    state.tracks.set(trackIdentity(key, rank), { ...series, ifAlone: 'curve' })
  }
  return state
}

/** The file was written anew: with its old rows again, or else with a preamble of its own. */
export function reopenRecorder(state: RecorderState, holdsOldRows: boolean): void {
  const { settings, facts } = state.digest
  state.isReplaying = holdsOldRows
  for (const track of state.tracks.values()) delete track.isAddedColumn
  if (!holdsOldRows)
    state.outdated = { settings: Object.keys(settings), facts: Object.keys(facts) as FactKey[] }
}
