import { createHash } from 'node:crypto'
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { isObject, parseJson } from '../../formats/structured/json'

export interface Note {
  value: unknown
  until: number
}

/** Answers of the Hub that hold for a while, shared by all processes. One small file per topic. */
export class AnswerCache {
  /** A copy in memory, in case the folder cannot be written. */
  private readonly own = new Map<string, Note>()

  constructor(private readonly folder: string) {}

  /** `about` is what the note depends on. Only its hash is kept. */
  recall(topic: string, about: string): Note | undefined {
    const path = this.path(topic, about)
    const note = this.read(path) ?? this.own.get(path)
    return note && Date.now() < note.until ? note : undefined
  }

  keep(topic: string, about: string, value: unknown, forMs: number): void {
    const path = this.path(topic, about)
    const note = { value, until: Date.now() + forMs }
    this.own.set(path, note)
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 })
      writeFileSync(`${path}.${process.pid}`, JSON.stringify({ ...note, at: Date.now() }))
      renameSync(`${path}.${process.pid}`, path)
    } catch {
      // Other processes will have to ask for themselves.
    }
  }

  private read(path: string): Note | undefined {
    try {
      const note = parseJson(readFileSync(path, 'utf8'))
      // A note from the future was written before the clock was set back.
      if (!isObject(note) || Number(note.at) > Date.now()) return undefined
      return { value: note.value, until: Number(note.until) }
    } catch {
      return undefined
    }
  }

  private path(topic: string, about: string): string {
    const hash = createHash('sha256').update(about).digest('hex').slice(0, 12)
    return join(this.folder, `${topic}-${hash}.json`)
  }
}
