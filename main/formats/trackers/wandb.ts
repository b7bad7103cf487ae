// The `.wandb` file in which Weights & Biases keeps all of a run, online or offline.
import { plural } from '@shared/display'
import { MalformedMessage, Wire } from '../binary/wire'
import type { FormatReader } from '../format'
import type { Recorder } from '../placement/recorder'
import { emptyMediaState } from './logged-media'
import { forEachRecord, HISTORY, kindOfRecord, SUMMARY, WANDB_MAGIC } from './wandb-framing'
import { HistoryReader, type HistoryState } from './wandb-history'
import {
  readConfig,
  readEnvironment,
  readExit,
  readMetric,
  readRun,
  readStats,
} from './wandb-records'

interface State extends HistoryState {
  /** Where in the file the next bytes lie. */
  position: number
  /** What is left of a damaged block. */
  bytesToSkip: number
  damaged: number
}

function readRecord(wire: Wire, history: HistoryReader, recorder: Recorder, offset: number): void {
  const end = wire.limit
  for (let field = wire.nextField(end); field !== 0; field = wire.nextField(end)) {
    if (field === HISTORY) history.row(wire, offset)
    else if (field === SUMMARY) history.summary(wire)
    else if (field === 5) readConfig(wire, recorder)
    else if (field === 7) readStats(wire, recorder)
    else if (field === 17) readRun(wire, recorder)
    else if (field === 18) recorder.digest.claim = readExit(wire)
    else if (field === 26) readEnvironment(wire, recorder)
    else if (field !== 12) wire.skip()
    else {
      const [pattern, stepMetric] = readMetric(wire)
      if (pattern && stepMetric) history.declare(pattern, stepMetric)
    }
  }
}

export const wandb: FormatReader<State> = {
  sliceBytes: 7 * 1024 ** 2,
  recognizes: ({ name, bytes }) =>
    bytes.subarray(0, WANDB_MAGIC.length).equals(WANDB_MAGIC) || name.endsWith('.wandb'),
  start: () => ({
    declared: new Map(),
    axes: new Map(),
    media: emptyMediaState(),
    spellings: new Map(),
    position: 0,
    bytesToSkip: 0,
    damaged: 0,
  }),

  reopen(state) {
    Object.assign(state, { position: 0, bytesToSkip: 0 })
  },

  read(state, all, offset, recorder) {
    const skipped = Math.min(state.bytesToSkip, all.length)
    const bytes = all.subarray(skipped)
    const version = state.position === 0 && bytes[WANDB_MAGIC.length]
    if (version)
      recorder.warn(
        'version',
        `It is of version ${version}, which is newer than this Stepwatch knows. Parts may be missing.`,
      )
    const history = new HistoryReader(state, recorder)
    const whole = new Wire(bytes)
    const isUseless = (start: number, end: number) =>
      kindOfRecord(whole, start, end) === SUMMARY && history.repeatsRow(whole)
    const { used, damaged } = forEachRecord(
      bytes,
      state.position,
      isUseless,
      (record, start, end, at) => {
        const wire = record === bytes ? whole : new Wire(record)
        wire.at = start
        wire.limit = end
        try {
          readRecord(wire, history, recorder, offset + skipped + at)
        } catch (error) {
          if (!(error instanceof MalformedMessage)) throw error
          state.damaged++
        }
      },
    )
    state.damaged += damaged
    state.position += used
    state.bytesToSkip += Math.max(0, used - bytes.length) - skipped
    if (state.damaged > 0)
      recorder.warn(
        'damaged',
        `It is damaged in ${plural(state.damaged, 'place')}. Up to 32 KiB were skipped at each.`,
      )
    return skipped + Math.min(used, bytes.length)
  },
}
