import type { Digest } from '../model/digest'
import type { PointBuffer } from '../model/points'
import type { SeriesUpdate } from '../model/series'
import type { SavedReader } from '../model/stream'
import type { Format } from './format'
import {
  emptyRecorderState,
  guarded,
  Recorder,
  reopenRecorder,
  resumedRecorderState,
  type HeldPoint,
  type RecorderState,
} from './placement/recorder'
import type { ReadContext } from './read-context'

interface State {
  recorder: RecorderState
  format: unknown
}

export interface ReadResult {
  updates: SeriesUpdate[]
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

/** Reads one stream, a slice at a time. It can be saved after any slice, and picked up from there. */
export class StreamReader {
  private readonly state: State
  private remainder: Buffer

  constructor(
    private readonly format: Format,
    saved: SavedReader,
  ) {
    this.state = saved.state
      ? deserialize(saved.state)
      : { recorder: emptyRecorderState(), format: format.start() }
    this.remainder = saved.remainder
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
    lastRecorder?.recycle()
    const recorder = new Recorder(this.state.recorder, context, spareBuffers)
    lastRecorder = recorder
    const used =
      guarded(recorder, () => this.format.read(this.state.format, available, start, recorder)) ??
      available.length
    this.remainder = Buffer.from(available.subarray(used))

    const copy = structuredClone(this.state)
    const ending = new Recorder(copy.recorder, context)
    guarded(ending, () => this.format.finish?.(copy.format, this.remainder, start + used, ending))
    ending.releaseHeldPoints()
    return {
      updates: recorder.updates(ending),
      digest: ending.digest,
      saved: { state: serialize(this.state), remainder: this.remainder },
    }
  }
}
