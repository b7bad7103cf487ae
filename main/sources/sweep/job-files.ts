// Shows a launched sweep's run folder as one job would have written it: with only that job's part
// of the log, of the marks and of the samples.
import { readSmallFile, type FileInfo, type Files } from '../../hosts/host'
import { RUN_FILES } from '../../hosts/run-folder'
import type { FileCursor } from '../../model/stream'
import { SectionFiles } from './section-files'

const SLICE_BYTES = 1024 ** 2

/** The lines of a growing file that `rewrite` lets through. It returns null to wait before a line. */
class FilteredFile {
  text = ''
  private position = 0

  constructor(
    private readonly host: Files,
    readonly path: string,
    private readonly rewrite: (line: string) => string | null,
  ) {}

  async update(): Promise<void> {
    for (let hasMore = true; hasMore;) {
      const slice = (await readSmallFile(this.host, this.path, this.position, SLICE_BYTES)) ?? ''
      const lines = slice.split('\n').slice(0, -1)
      for (const line of lines) {
        const kept = this.rewrite(line)
        if (kept === null) return
        this.text += kept
        this.position += Buffer.byteLength(line) + 1
      }
      hasMore = lines.length > 0 && slice.length > SLICE_BYTES / 2
    }
  }
}

export class JobFiles extends SectionFiles {
  startedAt: number | null = null
  /** Null until the next job has begun. */
  endedAt: number | null = null
  private lastMarkAt: number | null = null
  private readonly marks: FilteredFile
  private readonly samples: FilteredFile

  constructor(host: Files, folder: string, section: string, cursor: () => FileCursor | undefined) {
    const path = (name: string) => host.paths.join(folder, name)
    super(host, path(RUN_FILES.log), section, cursor)
    this.marks = new FilteredFile(host, path(RUN_FILES.marks), (line) => this.ownMark(line))
    this.samples = new FilteredFile(host, path(RUN_FILES.samples), (line) => this.ownSample(line))
  }

  /** Call it before each round of reading. */
  async update(): Promise<void> {
    await this.index.update()
    await this.marks.update()
    if (this.startedAt !== null) await this.samples.update()
  }

  override async stat(path: string): Promise<FileInfo | null> {
    if (path !== this.samples.path) return super.stat(path)
    const size = Buffer.byteLength(this.samples.text)
    return { isFolder: false, size, modifiedAt: this.startedAt ?? 0, createdAt: null, inode: '' }
  }

  override async read(path: string, offset: number, length: number): Promise<Buffer> {
    const filtered = [this.marks, this.samples].find((one) => one.path === path)
    if (!filtered) return super.read(path, offset, length)
    if (filtered === this.marks) await filtered.update()
    return Buffer.from(filtered.text).subarray(offset, offset + length)
  }

  /** The job's first bytes are dated by the last mark at or before them. */
  private ownMark(line: string): string | null {
    const [offset = NaN, time = NaN] = line.split(' ').map(Number)
    const [[from, to] = [0, 0]] = this.spans
    if (!Number.isInteger(offset) || !Number.isInteger(time)) return ''
    if (offset >= to) {
      if (this.index.isClosed(this.section)) this.endedAt ??= offset === to ? time : this.lastMarkAt
      return null
    }
    this.lastMarkAt = time
    if (offset > from && this.startedAt !== null) return `${offset - from} ${time}\n`
    this.startedAt = time
    return offset >= from ? `0 ${time}\n` : ''
  }

  private ownSample(line: string): string | null {
    const time = Number(/"t":(\d+)/.exec(line)?.[1])
    if (this.index.isClosed(this.section) && time > (this.endedAt ?? this.lastMarkAt!)) return null
    return time >= this.startedAt! ? `${line}\n` : ''
  }
}
