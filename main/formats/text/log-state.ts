// All that the reader of a log remembers between two slices.
import { emptyPlacerState } from '../placement/record-placer'
import type { Bar } from './bar'
import { emptyBarState } from './bar-state'
import { emptyEpochDictState } from './epoch-dicts'
import { emptyLineKindState } from './line-kinds'
import { emptyLineTimeState } from './line-times'
import { emptyProfileState } from './profiles'
import { emptySignalState } from './signals'
import { emptySorterState } from './sorter'
import { emptyTableState } from './tables'

export const emptyLogState = () => ({
  placer: emptyPlacerState(),
  bars: emptyBarState(),
  dicts: emptyEpochDictState(),
  times: emptyLineTimeState(),
  signals: emptySignalState(),
  sorter: emptySorterState(),
  tables: emptyTableState(),
  kinds: emptyLineKindState(),
  profiles: emptyProfileState(),
  /** Rich wraps a frame over several lines, so a frame waits for the line after it. */
  richFrame: null as { bar: Bar; offset: number } | null,
  /** A number and a colon open lines of any kind, as with `srun --label`. */
  labelsAreRanks: false,
  followsMetric: false,
})

export type LogState = ReturnType<typeof emptyLogState>
