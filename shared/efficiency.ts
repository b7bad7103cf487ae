// Where a run's GPU time goes, as the API returns it. docs/efficiency.md has the formulas.

export type FigureUnit =
  | 'count'
  | 'share'
  | 'points'
  | 'seconds'
  | 'flops'
  | 'flopsPerSecond'
  | 'bytesPerSecond'
  | 'dollars'
  | 'kWh'
  | 'W'
  | 'MHz'

export interface Quantity {
  label: string
  /** Null if it is not known. */
  value: number | null
  unit: FigureUnit
  /** Where it was read, or the formula that it follows from. */
  source: string | null
}

export interface Figure extends Quantity {
  /** Empty for a figure that was read and not derived. */
  inputs: Quantity[]
  /** What would have to be known for it to have a value. */
  missing: string[]
}

export type FigureId =
  | 'tokensPerSecond'
  | 'stepSeconds'
  | 'flopsPerToken'
  | 'tokens'
  | 'flops'
  | 'peakFlops'
  | 'mfu'
  | 'mfuWithoutAttention'
  | 'trainersMfu'
  | 'ofu'
  | 'ofuLessMfu'
  | 'observedFlops'
  | 'intensity'
  | 'ridge'
  | 'gpuBusy'
  | 'smActive'
  | 'tensorActive'
  | 'goodput'
  | 'gpuHours'
  | 'energy'
  | 'cost'
  | 'gpuHoursAtEnd'
  | 'energyAtEnd'
  | 'costAtEnd'

export const TIME_USES = {
  startUp: 'Start-up and exit',
  training: 'Training',
  evaluation: 'Evaluation',
  checkpoints: 'Checkpoints',
  stalls: 'Stalls',
  redone: 'Redone steps',
}

/** In seconds. */
export type TimeSplit = Record<keyof typeof TIME_USES, number>

export interface Efficiency {
  figures: Record<FigureId, Figure>
  /** One sentence on where between a busy GPU and MFU the most is lost. */
  loss: string | null
  timeSplit: TimeSplit | null
  /** Between attempts. It is in neither the split nor the cost. */
  waitedSeconds: number
  /** Why a figure is withheld, leaves something out, or cannot be right. */
  cautions: string[]
  /** MFU in percent is `factor` times this series, or divided by it if `isInverse`. */
  mfuCurve: { key: string; factor: number; isInverse: boolean } | null
}
