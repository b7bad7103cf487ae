import type { Digest } from '../model/digest'
import type { LoggedMedium } from '../model/media'
import type { PointBuffer } from '../model/points'
import type { SeriesUpdate } from '../model/series'
import type { SavedReader } from '../model/stream'
import { classify } from './evidence/classify'
import { aboutAmbiguousDate } from './evidence/date-order'
import { Evidence } from './evidence/evidence'
import { Verdicts, type Findings } from './evidence/verdicts'
import type { Format } from './format'
import { guarded, Recorder } from './placement/recorder'
import {
  emptyRecorderState,
  reopenRecorder,
  resumedRecorderState,
  type HeldPoint,
  type RecorderState,
} from './placement/recorder-state'
import type { ReadContext } from './read-context'

interface State {
  recorder: RecorderState
  format: unknown
  /** Of the verdicts under which the last slice was read. */
  signature?: string
}

export interface ReadResult {
  updates: SeriesUpdate[]
  media: LoggedMedium[]
  digest: Digest
  saved: SavedReader
}

/** JSON, with Maps and the numbers that JSON lacks. */
function serialize(state: State): string {
  return JSON.stringify(state, (_key, value: unknown) => {
    if (value instanceof Map) return { $map: [...value] }
    if (Object.is(value, -0)) return { $number: '-0' }
    return typeof value === 'number' && !Number.isFinite(value) ? { $number: String(value) } : value
  })
}

function deserialize(text: string): State {
  return JSON.parse(text, (_key, value) => {
    if (Array.isArray(value?.$map)) return new Map(value.$map)
    return typeof value?.$number === 'string' && Object.keys(value).length === 1
      ? Number(value.$number)
      : value
  })
}

/** A state that goes on from an older reader's results, since that reader's own state is of no use. */
export const resumedState = (format: Format, digest: Digest, held: HeldPoint[]): string =>
  serialize({ recorder: resumedRecorderState(digest, held), format: format.start() })

const MAX_JOIN_BYTES = 8 * 1024 ** 2
const spareBuffers: PointBuffer[] = []
let lastRecorder: Recorder | undefined
let joinBuffer = Buffer.alloc(0)

/** Good until the next call. Fresh memory for every slice would cost more than the copying. */
function joined(first: Buffer, second: Buffer): Buffer {
  const length = first.length + second.length
  if (length > MAX_JOIN_BYTES) return Buffer.concat([first, second])
  if (joinBuffer.length < length)
    joinBuffer = Buffer.allocUnsafeSlow(Math.min(2 * length, MAX_JOIN_BYTES))
  second.copy(joinBuffer, first.copy(joinBuffer))
  return joinBuffer.subarray(0, length)
}

/**
 * Reads one stream, a slice at a time. It can be saved after any slice, and picked up from there.
 *
 * The verdicts follow from the evidence of all finished lines. When a slice changes them, the digest
 * says that the stream is outdated, and its owner reads it again. So any split gives the same result.
 */
export class StreamReader {
  private state: State
  private remainder: Buffer
  private evidence: Evidence
  /** The evidence that the verdicts were made from, and its revision then. */
  private judged: { evidence: Evidence; revision: number; findings: Findings }

  /**
   * Given evidence but no state, it reads the stream again: under that evidence's verdicts, until
   * it has come as far as `knownLength` and has as much evidence of its own.
   */
  constructor(
    private readonly format: Format,
    saved: SavedReader,
    private readonly knownLength = 0,
  ) {
    const evidence = new Evidence(format.version, saved.evidence)
    this.state = saved.state ? deserialize(saved.state) : this.emptyState()
    this.remainder = saved.remainder
    this.evidence = saved.state ? evidence : new Evidence(format.version)
    this.judged = { evidence, revision: 0, findings: classify(evidence) }
  }

  get unfinishedBytes(): number {
    return this.remainder.length
  }

  /** The next bytes are the start of a file that took the place of the last. */
  reopen(): void {
    this.remainder = Buffer.alloc(0)
    this.format.reopen?.(this.state.format)
    reopenRecorder(this.state.recorder, this.format.rewriteHolds !== 'news')
  }

  /** `offset` is the place of `bytes` in the stream. The points are good until any stream's next read. */
  read(bytes: Buffer, offset: number, context: ReadContext): ReadResult {
    const available = this.remainder.length > 0 ? joined(this.remainder, bytes) : bytes
    const start = offset - this.remainder.length
    const before = this.verdicts(context)
    const wasCorrected = (this.state.signature ?? before.signature) !== before.signature
    let { recorder, used } = this.readUnder(before, available, start, context)

    if (offset + bytes.length >= this.knownLength) this.judge()
    const verdicts = this.verdicts(context)
    if (wasCorrected || verdicts.signature !== before.signature) {
      // The first slice is still at hand, which is all there is of most logs.
      if (start === 0) {
        this.state = this.emptyState()
        this.evidence = new Evidence(this.format.version)
        ;({ recorder, used } = this.readUnder(verdicts, available, start, context))
      } else recorder.digest.isOutdated = true
    }
    this.state.signature = verdicts.signature
    this.remainder = Buffer.from(available.subarray(used))

    const copy = structuredClone(this.state)
    const ending = new Recorder(copy.recorder, context, verdicts, null)
    guarded(ending, () => this.format.finish?.(copy.format, this.remainder, start + used, ending))
    ending.releaseHeldPoints()
    noteDateOrder(ending)
    return {
      updates: recorder.updates(ending),
      media: recorder.media,
      digest: ending.digest,
      saved: {
        state: serialize(this.state),
        remainder: this.remainder,
        evidence: this.evidence.pack(),
      },
    }
  }

  private emptyState(): State {
    return { recorder: emptyRecorderState(), format: this.format.start() }
  }

  private readUnder(verdicts: Verdicts, bytes: Buffer, offset: number, context: ReadContext) {
    const { format, state } = this
    lastRecorder?.recycle()
    const recorder = new Recorder(state.recorder, context, verdicts, this.evidence, spareBuffers)
    lastRecorder = recorder
    const used = guarded(recorder, () => format.read(state.format, bytes, offset, recorder))
    return { recorder, used: used ?? bytes.length }
  }

  private judge(): void {
    const { evidence, judged } = this
    if (judged.evidence === evidence && judged.revision === evidence.revision) return
    this.judged = { evidence, revision: evidence.revision, findings: classify(evidence) }
  }

  private verdicts({ corrections }: ReadContext): Verdicts {
    return new Verdicts(this.judged.findings, corrections, this.judged.evidence.kinds)
  }
}

function noteDateOrder(recorder: Recorder): void {
  const { order, ambiguous } = recorder.verdicts.dates
  if (order !== 'monthFirst') recorder.digest.dateOrder = order
  // A wrapper's marks date the lines, whatever their stamps say.
  if (ambiguous && recorder.context.marksAreArrivals)
    recorder.warn('dates', aboutAmbiguousDate(ambiguous, order))
}
