// Hydra's own launcher runs a sweep's jobs one after the other, all into one console log. This finds
// the part of that log which belongs to each.
import { plainText } from '@shared/ansi'
import type { FileInfo, Files } from '../../hosts/host'
import type { Span } from '../../model/stream'

const SLICE_BYTES = 2 * 1024 ** 2
const LAUNCH = /HYDRA\S*\] Launching \d+ jobs locally/
/** `[2030-01-01 09:00:00,120][HYDRA] 	#0 : lr=0.1 seed=0` */
const JOB = /HYDRA\]\s+#\d+ : ?(.*)/
/** Printed after the last job, for the first one that failed. */
const FAILURE = /^Error executing job with overrides: \[(.*)\]/
const LINE_OF_NOTE = /[^\r\n]*(?:HYDRA|Error executing job)[^\r\n]*/y
const MAY_BE_NOTE = /HYDRA|Error executing job/g
const MAY_BECOME_NOTE = /^(?:\[|E)/

export interface SweepJob {
  /** Its place among the log's jobs, from 0. */
  section: string
  overrides: string
  /** Its output, and then its traceback if Hydra has printed one. */
  spans: Span[]
  hasFailed: boolean
}

export const announcesSweep = (start: Buffer): boolean => LAUNCH.test(start.toString('latin1'))

const withoutQuotes = (text: string) => text.replace(/['",\s]/g, '')

export class SweepIndex {
  jobs: SweepJob[] = []
  /** The log as it was when the jobs were last brought up to date. */
  info: FileInfo | null = null
  /** All before this is whole lines, and has been searched. */
  private scanned = 0
  private open: Span | null = null
  private updating: Promise<void> | null = null

  constructor(
    private readonly files: Files,
    private readonly path: string,
  ) {}

  /** Whether another job has begun after this one. */
  isClosed(section: string): boolean {
    return Number(section) < this.jobs.length - 1
  }

  /** One that is under way may have measured the log too early, so each call gets its own turn. */
  update(): Promise<void> {
    const next = (this.updating ?? Promise.resolve()).catch(() => {}).then(() => this.scan())
    return (this.updating = next)
  }

  private async scan(): Promise<void> {
    const info = await this.files.stat(this.path)
    const isSame = info?.size === this.info?.size && info?.modifiedAt === this.info?.modifiedAt
    if (!info || isSame) return
    if (info.size < this.scanned || (this.info && info.inode !== this.info.inode))
      Object.assign(this, { jobs: [], scanned: 0, open: null })

    let end = info.size
    while (this.scanned < info.size) {
      const length = Math.min(SLICE_BYTES, info.size - this.scanned)
      const text = (await this.files.read(this.path, this.scanned, length)).toString('latin1')
      const whole = Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r')) + 1
      this.search(text.slice(0, whole))
      const isLast = text.length < SLICE_BYTES
      this.scanned += whole || (isLast ? 0 : text.length)
      // An unfinished line that may open the next job is nobody's yet.
      if (isLast && MAY_BECOME_NOTE.test(text.slice(whole))) end = this.scanned
      if (isLast) break
    }
    if (this.open) this.open[1] = Math.max(this.open[0], end)
    this.info = info
  }

  private search(text: string): void {
    for (const { index } of text.matchAll(MAY_BE_NOTE)) {
      let start = index
      while (start > 0 && !'\r\n'.includes(text[start - 1]!)) start--
      LINE_OF_NOTE.lastIndex = start
      const line = plainText(Buffer.from(LINE_OF_NOTE.exec(text)![0], 'latin1').toString())
      this.note(line, this.scanned + start)
    }
  }

  private note(line: string, offset: number): void {
    const overrides = JOB.exec(line)?.[1]?.trim()
    const failed = FAILURE.exec(line)?.[1]
    const isFailed = (one: SweepJob) => withoutQuotes(one.overrides) === withoutQuotes(failed!)
    const job =
      overrides !== undefined
        ? { section: String(this.jobs.length), overrides, spans: [], hasFailed: false }
        : failed !== undefined && this.jobs.findLast(isFailed)
    if (!job) return
    if (this.open) this.open[1] = offset
    this.open = [this.open ? offset : 0, offset]
    job.spans.push(this.open)
    if (overrides === undefined) job.hasFailed = true
    else this.jobs.push(job)
  }
}

const indexes = new WeakMap<Files, Map<string, SweepIndex>>()

/** The jobs of one sweep share its index. */
export function sweepIndexOf(files: Files, path: string): SweepIndex {
  const ofHost = indexes.get(files) ?? new Map<string, SweepIndex>()
  indexes.set(files, ofHost)
  if (!ofHost.has(path)) ofHost.set(path, new SweepIndex(files, path))
  return ofHost.get(path)!
}
