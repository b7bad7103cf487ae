// A spool: a job's log and samples, copied to files that the ordinary followers read.
//
// `marks` has one line for each log event taken, `OFFSET TIME END`, written before the event's
// text. An event counts as taken once the log reaches its END. Both files are written by position,
// and the same events give the same bytes, so a writer that was killed midway, or two at once, do
// no harm.
import {
  appendFileSync,
  closeSync,
  constants,
  createReadStream,
  fstatSync,
  mkdirSync,
  openSync,
  readSync,
  statSync,
  writeSync,
} from 'node:fs'
import { join } from 'node:path'
import { RUN_FILES } from '../../hosts/run-folder'

export interface LogLine {
  /** With its line break. */
  text: string
  time: number | null
}

export class Spool {
  /** The events taken, and the times of the first and the last. */
  count = 0
  firstTime: number | null = null
  lastTime: number | null = null
  /** How many events at the end share `lastTime`. */
  countAtLastTime = 0
  private logEnd = 0
  private marksEnd = 0

  private constructor(private readonly folder: string) {}

  static create(folder: string): void {
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    for (const name of [RUN_FILES.marks, RUN_FILES.log]) appendFileSync(join(folder, name), '')
  }

  static exists(folder: string): boolean {
    return [RUN_FILES.marks, RUN_FILES.log].every((name) =>
      statSync(join(folder, name), { throwIfNoEntry: false }),
    )
  }

  /** Finds where the last writer stopped. */
  static async resume(folder: string): Promise<Spool> {
    const spool = new Spool(folder)
    const logSize = statSync(join(folder, RUN_FILES.log)).size
    let rest = ''
    for await (const chunk of createReadStream(join(folder, RUN_FILES.marks), 'latin1')) {
      const marks = (rest + chunk).split('\n')
      rest = marks.pop()!
      for (const mark of marks) {
        const [offset, time = NaN, end = NaN] = mark.split(' ').map(Number)
        if (offset !== spool.logEnd || !(end <= logSize)) return spool
        spool.advance(Number.isNaN(time) ? null : time, end, mark.length + 1)
      }
    }
    return spool
  }

  startsWith(text: string): boolean {
    const wanted = Buffer.from(text)
    const head = Buffer.alloc(wanted.length)
    const file = openSync(join(this.folder, RUN_FILES.log), 'r')
    try {
      readSync(file, head, 0, head.length, 0)
      return head.equals(wanted)
    } finally {
      closeSync(file)
    }
  }

  /** After an error, the spool must be resumed anew. */
  append(lines: LogLine[]): void {
    if (lines.length === 0) return
    const { logEnd, marksEnd } = this
    const marks = lines.map(({ text, time }) => {
      const end = this.logEnd + Buffer.byteLength(text)
      const mark = `${this.logEnd} ${time ?? '-'} ${end}\n`
      this.advance(time, end, mark.length)
      return mark
    })
    this.writeAt(RUN_FILES.marks, marksEnd, marks.join(''))
    this.writeAt(RUN_FILES.log, logEnd, lines.map(({ text }) => text).join(''))
  }

  private advance(time: number | null, logEnd: number, markLength: number): void {
    if (this.count++ === 0) this.firstTime = time
    this.countAtLastTime = time === this.lastTime ? this.countAtLastTime + 1 : 1
    this.lastTime = time
    this.logEnd = logEnd
    this.marksEnd += markLength
  }

  private writeAt(name: string, position: number, text: string): void {
    const bytes = Buffer.from(text)
    const file = openSync(join(this.folder, name), constants.O_WRONLY)
    try {
      if (fstatSync(file).size < position) throw new Error(`The copy of ${name} was cut short.`)
      for (let done = 0; done < bytes.length;)
        done += writeSync(file, bytes, done, bytes.length - done, position + done)
    } finally {
      closeSync(file)
    }
  }
}
