// What each format declares about its files. Code outside a format asks for a trait, never for an id.
// The table lies apart from the readers so that queries can use it without loading them.

export interface FormatTraits {
  /** Raise it when the reader's state or its readings change. Older streams are then read again. */
  version: number
  /** The raw text is kept in the catalog, to be shown and read again. */
  keepsText: boolean
  /**
   * What a replaced or rewritten file holds:
   * - `news`: only new output, as a rotated log does.
   * - `history`: the old rows again and perhaps more; those already read are skipped.
   * - `document`: the same, and it can only be read whole.
   */
  rewriteHolds: 'news' | 'history' | 'document'
  /** It has no encoding and no lines, and runs of zero bytes are normal in it. */
  isBinary: boolean
  /** A process's console output. It may show training without a metric, and pairs with an `.err`. */
  isLog: boolean
  /** Several runs may read one such file, so it identifies none of them. */
  isShared: boolean
  /** It describes a run, with settings, results or a state. */
  holdsNoCurves: boolean
  /** Only trainers write it, so its contents need not be checked for training. */
  provesTraining: boolean
  /** A run's files of one split continue each other, whatever their names. */
  spansFiles: boolean
  /** Each file holds the whole run so far, so only the one that reaches furthest counts. */
  isSnapshot: boolean
  /** Significant digits of its values. Of two copies of a metric, the more precise is shown. */
  precision: number
  /** How long its writers buffer records before they reach the file. */
  flushDelayMs: number
  /** They write only whole blocks, however long that takes, so its silence is no stall. */
  flushesByBlock: boolean
  /** A tracker's own record of a run. It has samples of the system too, and may count its steps its own way. */
  isTracker: boolean
}

const DEFAULTS: FormatTraits = {
  version: 0,
  keepsText: false,
  rewriteHolds: 'history',
  isBinary: false,
  isLog: false,
  isShared: false,
  holdsNoCurves: false,
  provesTraining: false,
  spansFiles: false,
  isSnapshot: false,
  precision: 17,
  flushDelayMs: 0,
  flushesByBlock: false,
  isTracker: false,
}

const DECLARED = {
  text: { version: 8, keepsText: true, rewriteHolds: 'news', isLog: true, precision: 4 },
  jsonl: { version: 8, keepsText: true },
  table: { version: 6 },
  events: {
    version: 6,
    isBinary: true,
    provesTraining: true,
    spansFiles: true,
    precision: 7,
    flushDelayMs: 120_000,
  },
  history: { version: 7, rewriteHolds: 'document', provesTraining: true, isSnapshot: true },
  config: { version: 5, rewriteHolds: 'document', isShared: true, holdsNoCurves: true },
  results: { version: 5, rewriteHolds: 'document', holdsNoCurves: true },
  status: { version: 5, rewriteHolds: 'document', holdsNoCurves: true },
  trainmeter: { version: 6, provesTraining: true },
  wandb: {
    version: 1,
    isBinary: true,
    provesTraining: true,
    isTracker: true,
    flushDelayMs: 600_000,
    flushesByBlock: true,
  },
  store: { version: 1, provesTraining: true, isTracker: true },
  samples: { version: 5, rewriteHolds: 'news' },
} satisfies Record<string, Partial<FormatTraits> & { version: number }>

export type FormatId = keyof typeof DECLARED

export const FORMAT_TRAITS: ReadonlyMap<string, FormatTraits> = new Map(
  Object.entries(DECLARED).map(([id, declared]) => [id, { ...DEFAULTS, ...declared }]),
)

/** A format that only a newer Stepwatch knows has the defaults, and version 0. */
export const traitsOf = ({ format }: { format: string }): FormatTraits =>
  FORMAT_TRAITS.get(format) ?? DEFAULTS
