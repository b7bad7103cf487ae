import { open, type FileHandle } from 'node:fs/promises'
import { messageOf } from '@shared/errors'

/** Output waits in memory for a slow disk up to this much. Beyond it, it is dropped. */
const MAX_QUEUED_BYTES = 64 * 1024 ** 2
const MARK_INTERVAL_MS = 50
/** Output is batched for this long, so that frequent printing costs few writes. */
const GATHER_MS = 20

/** Writes the log and its marks. It never makes the trainer wait and never throws. */
export class LogWriter {
  lostBytes = 0
  private queue: { bytes: Buffer; time: number }[] = []
  private queuedBytes = 0
  private unreportedBytes = 0
  private offset = 0
  private lastMark = 0
  private files: Promise<[log: FileHandle, marks: FileHandle]> | null = null
  private writing: Promise<void> | null = null

  constructor(
    private readonly paths: [log: string, marks: string],
    private readonly onFirstLoss: (reason: string) => void,
  ) {}

  write(bytes: Buffer): void {
    if (this.queuedBytes > MAX_QUEUED_BYTES) return this.lose(bytes.length, 'the disk is too slow')
    this.queue.push({ bytes, time: Date.now() })
    this.queuedBytes += bytes.length
    this.writing ??= this.writeQueue()
  }

  async flush(): Promise<void> {
    await this.writing
  }

  async close(): Promise<void> {
    await this.flush()
    const files = await this.files?.catch(() => [])
    await Promise.allSettled(files?.map((file) => file.close()) ?? [])
  }

  private lose(count: number, reason: string): void {
    if (this.lostBytes === 0) this.onFirstLoss(reason)
    this.lostBytes += count
    this.unreportedBytes += count
  }

  private async writeQueue(): Promise<void> {
    while (this.queue.length > 0) {
      await new Promise((resolve) => setTimeout(resolve, GATHER_MS))
      const pieces = this.queue.splice(0)
      this.queuedBytes = 0
      await this.writePieces(pieces)
    }
    this.writing = null
  }

  private async writePieces(pieces: LogWriter['queue']): Promise<void> {
    const gap = this.unreportedBytes
    const note = Buffer.from(
      gap > 0 ? `\n[stepwatch] ${gap} bytes of output could not be written here\n` : '',
    )
    const bytes = Buffer.concat([note, ...pieces.map((piece) => piece.bytes)])
    const marks = this.marksOf(pieces, this.offset + note.length)
    let written = 0
    try {
      const [log, marksFile] = await this.openFiles()
      // Marks go first, so that a follower never sees a byte without its time.
      if (marks !== '') await marksFile.write(marks).catch(() => {})
      while (written < bytes.length) written += (await log.write(bytes, written)).bytesWritten
    } catch (error) {
      this.lose(bytes.length - Math.max(written, note.length), messageOf(error))
    }
    if (written >= note.length) this.unreportedBytes -= gap
    this.offset += written
  }

  private marksOf(pieces: LogWriter['queue'], start: number): string {
    let marks = ''
    let offset = start
    for (const { bytes, time } of pieces) {
      if (Math.abs(time - this.lastMark) >= MARK_INTERVAL_MS) {
        marks += `${offset} ${time}\n`
        this.lastMark = time
      }
      offset += bytes.length
    }
    return marks
  }

  private openFiles(): NonNullable<LogWriter['files']> {
    const [log, marks] = this.paths
    this.files ??= Promise.all([open(log, 'a'), open(marks, 'a')])
    this.files.catch(() => (this.files = null))
    return this.files
  }
}
