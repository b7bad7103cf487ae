// Notes the run's processes, their working folders and the files that they write, each once. A
// follower tells the run's files from others' by them. `sw_activity` does the same over SSH.
import { appendFileSync } from 'node:fs'
import { join, sep } from 'node:path'
import { RUN_FILES } from '../../run-folder'
import { cwdOf, filesWrittenBy } from '../open-files'

/** A job that writes a dataset opens far more files, and one with loaders starts ever new processes. */
const MOST = { pid: 20_000, cwd: 100, open: 2000 }
const MAX_PROCESSES = 32
const MAY_BE_READ = /tfevents|\.(log|out|err|txt|csv|tsv|jsonl?|ndjson|wandb|db|sqlite3?)$/

export class ActivityLog {
  private readonly seen = { pid: new Set(), cwd: new Set(), open: new Set() }

  constructor(private readonly folder: string) {}

  /** Parents come first among the pids. */
  note(pids: number[]): void {
    const leading = pids.slice(0, MAX_PROCESSES)
    const isOfNote = (path: string) => MAY_BE_READ.test(path) && !path.startsWith(this.folder + sep)
    const lines = [
      ...this.news('pid', pids.map(String)),
      ...this.news(
        'cwd',
        leading.flatMap((pid) => cwdOf(pid) ?? []),
      ),
      ...this.news('open', leading.flatMap(filesWrittenBy).filter(isOfNote)),
    ]
    try {
      if (lines.length > 0) appendFileSync(join(this.folder, RUN_FILES.activity), lines.join(''))
    } catch {
      // The log's writer reports a disk that cannot be written.
    }
  }

  private news(kind: keyof typeof MOST, values: string[]): string[] {
    const seen = this.seen[kind]
    return values
      .filter(
        (value) =>
          !value.includes('\n') && seen.size < MOST[kind] && !seen.has(value) && seen.add(value),
      )
      .map((value) => `${kind} ${value}\n`)
  }
}
