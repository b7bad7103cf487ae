// Threads that decode slices of a backlog, so that the one thread that writes has only to store them.
import { availableParallelism } from 'node:os'
import { Worker } from 'node:worker_threads'
import type { ReadResult } from '../../formats/stream-reader'
import { dropSpareBuffers, returnBuffer } from '../../model/spare-buffers'
import { withBuffers, withOwnBytes, type DecodingJob, type DecodingReply } from './decoding'

export interface Decoded {
  result: ReadResult
  /** Ends the life of its points, and of the slice's bytes. */
  release(): void
}

interface Thread {
  worker: Worker
  /** In the order in which it will answer. */
  waiting: ((reply: DecodingReply | null) => void)[]
}

const MOST_THREADS = 4
/** For a smaller slice, sending it costs what it spares. */
const LEAST_SLICE_BYTES = 1024 ** 2
/** Starting a thread takes as long as reading about this much. */
const WORTH_STARTING_BYTES = 16 * 1024 ** 2
const IDLE_MS = 3000
const ROOM_STEP_BYTES = 1024 ** 2

export class Decoders {
  private readonly threads = new Set<Thread>()
  private rooms: ArrayBuffer[] = []
  private offeredBytes = 0
  private most = Math.min(MOST_THREADS, availableParallelism() - 1)
  private idleTimer: NodeJS.Timeout | undefined

  constructor(private readonly script: string) {}

  /** Whether a slice is worth sending, with so many bytes of its file still to come. */
  takes(sliceBytes: number, backlogBytes: number): boolean {
    if (this.most < 1 || sliceBytes < LEAST_SLICE_BYTES) return false
    this.offeredBytes += sliceBytes
    return this.offeredBytes + backlogBytes >= WORTH_STARTING_BYTES
  }

  /** Null if the thread has failed. The caller then reads the slice itself. */
  async decode(job: DecodingJob, bytes: Buffer): Promise<Decoded | null> {
    if (this.most < 1) return null
    const { length } = bytes
    const room = this.roomFor(length)
    bytes.copy(Buffer.from(room))
    const { worker, waiting } = this.leastBusy()
    worker.ref()
    const reply = await new Promise<DecodingReply | null>((resolve) => {
      waiting.push(resolve)
      worker.postMessage({ ...job, saved: withOwnBytes(job.saved), room, length }, [room])
    })
    if (waiting.length === 0) worker.unref()
    clearTimeout(this.idleTimer)
    this.idleTimer = setTimeout(() => this.endIdleThreads(), IDLE_MS).unref()
    if (!reply) return null
    const { media, saved, ...rest } = reply.result
    return {
      result: { ...rest, media: media.map(withBuffers), saved: withBuffers(saved) },
      release: () => {
        this.rooms.push(reply.room)
        returnBuffer(bytes)
      },
    }
  }

  close(): void {
    this.most = 0
    clearTimeout(this.idleTimer)
    for (const thread of this.threads) this.end(thread)
  }

  private roomFor(length: number): ArrayBuffer {
    const room = this.rooms.pop()
    if (room && room.byteLength >= length) return room
    return new ArrayBuffer(Math.ceil(length / ROOM_STEP_BYTES) * ROOM_STEP_BYTES)
  }

  private leastBusy(): Thread {
    const [idlest] = [...this.threads].sort((a, b) => a.waiting.length - b.waiting.length)
    if (idlest && (idlest.waiting.length === 0 || this.threads.size >= this.most)) return idlest
    const thread: Thread = { worker: new Worker(this.script), waiting: [] }
    thread.worker.on('message', (reply: DecodingReply) => thread.waiting.shift()?.(reply))
    // What has failed once would fail again, so from then on the caller reads by itself.
    thread.worker.on('error', () => this.close())
    thread.worker.on('messageerror', () => this.close())
    thread.worker.on('exit', () => this.end(thread))
    this.threads.add(thread)
    return thread
  }

  private endIdleThreads(): void {
    for (const thread of this.threads) if (thread.waiting.length === 0) this.end(thread)
    this.rooms = []
    dropSpareBuffers()
    this.offeredBytes = 0
  }

  private end(thread: Thread): void {
    this.threads.delete(thread)
    for (const resolve of thread.waiting.splice(0)) resolve(null)
    void thread.worker.terminate()
  }
}
