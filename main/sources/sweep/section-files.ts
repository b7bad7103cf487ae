// Shows one job's part of a sweep's console log as if it were the whole file.
import type { FileInfo, Files, FolderEntry } from '../../hosts/host'
import { SECTION_INODES, type FileCursor, type Span } from '../../model/stream'
import { sweepIndexOf, type SweepIndex } from './sweep-index'

const lengthOf = (spans: Span[]) => spans.reduce((sum, [from, to]) => sum + to - from, 0)

export class SectionFiles implements Files {
  protected readonly index: SweepIndex

  /** `cursor` says how far the section has been read. Any other path is passed on to the host. */
  constructor(
    protected readonly host: Files,
    private readonly log: string,
    protected readonly section: string,
    private readonly cursor: () => FileCursor | undefined,
  ) {
    this.index = sweepIndexOf(host, log)
  }

  get paths() {
    return this.host.paths
  }

  get sliceBytes(): number | undefined {
    return this.host.sliceBytes
  }

  protected get spans(): Span[] {
    return this.index.jobs[Number(this.section)]?.spans ?? []
  }

  list(folder: string): Promise<FolderEntry[]> {
    return this.host.list(folder)
  }

  async stat(path: string): Promise<FileInfo | null> {
    if (path !== this.log) return this.host.stat(path)
    await this.index.update()
    const { info } = this.index
    if (!info || this.spans.length === 0) return null
    const size = lengthOf(this.spans)
    if (!this.index.isClosed(this.section)) return { ...info, size, inode: SECTION_INODES.open }
    // The file's time moves on with later jobs, so it tells no more about this one than a copy's would.
    const cursor = this.cursor()
    const modifiedAt = (cursor?.size === size ? cursor.modifiedAt : null) ?? info.modifiedAt
    return { ...info, size, modifiedAt, createdAt: modifiedAt, inode: SECTION_INODES.closed }
  }

  async read(path: string, offset: number, length: number): Promise<Buffer> {
    if (path !== this.log) return this.host.read(path, offset, length)
    const pieces: Buffer[] = []
    let before = 0
    for (const [from, to] of this.spans) {
      const start = Math.max(from, from + offset - before)
      const end = Math.min(to, from + offset + length - before)
      if (start < end) pieces.push(await this.host.read(path, start, end - start))
      before += to - from
    }
    return Buffer.concat(pieces)
  }
}
