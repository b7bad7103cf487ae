// `stepwatch add -`. Standard input is kept in a file, and followed as that file while it lasts.
import { randomBytes } from 'node:crypto'
import { formatBytes } from '@shared/display'
import { messageOf } from '@shared/errors'
import type { FactValues } from '@shared/model'
import { startsLikeBundle } from '../model/bundle-head'
import { CatalogError, type Ask } from './client'
import { warn } from './terminal'
import { InputPipe } from './wrapping/input-pipe'

const READ_MS = 250
/** A locked catalog holds up the writer for as long as it is waited for, so it is seldom tried again. */
const RETRY_READ_MS = 60_000
/** Input waits in memory for room on the disk up to this much. From then on, it is dropped. */
const MAX_WAITING_BYTES = 64 * 1024 ** 2
/** Input that may still be one JSON document is held back up to this much. */
const MAX_HELD_BYTES = 256 * 1024 ** 2
const OPENS_LIKE_JSON = /^\s*(?:\{\s*(?:"|$)|\[\s*(?:\{|$))/
/** Inside a JSON document, a line is indented or closes it. */
const LINE_OUTSIDE_JSON = /\n[^\s\]}]/

interface InputChunk {
  bytes: Buffer
  /** The name under which the input is kept, which tells its format. */
  name: string
}

/** The file in which the input is kept. It never has a gap: it is the input's start, or all of it. */
class InputCopy {
  path: string | undefined
  /** Bytes that were read and are not in the file. */
  missingBytes = 0
  private readonly upload = randomBytes(8).toString('hex')
  private readonly waiting: InputChunk[] = []
  private isFull = false
  private hasWarned = false

  constructor(private readonly ask: Ask) {}

  async append(piece: InputChunk): Promise<void> {
    this.isFull ||= this.missingBytes > MAX_WAITING_BYTES
    this.missingBytes += piece.bytes.length
    if (!this.isFull) this.waiting.push(piece)
    await this.writeWaiting()
  }

  async writeWaiting(): Promise<void> {
    try {
      for (; this.waiting[0]; this.waiting.shift()) await this.write(this.waiting[0])
    } catch (error) {
      if (!this.hasWarned)
        warn(`Standard input cannot be saved (${messageOf(error)}). Training goes on.`)
      this.hasWarned = true
    }
  }

  /** Returns the run's id. Input that is refused leaves no copy behind. */
  async addAsRun(facts?: FactValues): Promise<string> {
    try {
      return (await this.ask('runs.add', { source: this.path!, facts }))[0]!.id
    } catch (error) {
      if (error instanceof CatalogError) throw error
      await this.ask('uploads.discard', { upload: this.upload })
      throw new Error(messageOf(error).replace(this.path!, 'Standard input'), { cause: error })
    }
  }

  private async write({ bytes, name }: InputChunk): Promise<void> {
    const append = (base64: string) =>
      this.ask('uploads.append', { upload: this.upload, name, base64 })
    this.path ??= (await append('')).path
    await append(bytes.toString('base64'))
    this.missingBytes -= bytes.length
  }
}

/** A log may open with JSON too, so the input is held back while it can still be one document. */
async function* named(input: AsyncIterable<Buffer>): AsyncGenerator<InputChunk> {
  const held: Buffer[] = []
  let heldBytes = 0
  let isLog = false
  for await (const bytes of input) {
    if (!isLog) {
      const previous = held.at(-1)
      const text = `${previous?.subarray(-1) ?? ''}${bytes}`
      heldBytes += bytes.length
      isLog =
        (!previous && !OPENS_LIKE_JSON.test(text)) ||
        LINE_OUTSIDE_JSON.test(text) ||
        heldBytes > MAX_HELD_BYTES
    }
    held.push(bytes)
    if (isLog) yield { bytes: Buffer.concat(held.splice(0)), name: 'stdin' }
  }
  if (!isLog) yield { bytes: Buffer.concat(held), name: heldBytes > 0 ? 'stdin.json' : 'stdin' }
}

const warnOfLoss = (bytes: number) =>
  warn(`The last ${formatBytes(bytes)} of standard input could not be saved.`)

export interface PipedRun {
  id: string
  isWhole: boolean
}

/** Reads the input to its end, whatever happens to the disk, the catalog or the parser. */
export async function addStandardInput(
  ask: Ask,
  input: InputPipe,
  facts?: FactValues,
): Promise<PipedRun> {
  const copy = new InputCopy(ask)
  let id: string | undefined
  let readAt = 0
  let hasWarned = false

  async function readCopy(path: string): Promise<void> {
    try {
      id ??= await copy.addAsRun(facts)
      await ask('runs.read', { runs: [id] })
      readAt = performance.now() + READ_MS
    } catch (error) {
      if (!id && !(error instanceof CatalogError)) throw error
      if (!hasWarned) warn(`${messageOf(error)} Training goes on, and its log is kept in ${path}.`)
      hasWarned = true
      readAt = performance.now() + RETRY_READ_MS
    }
  }

  let isFirst = true
  for await (const piece of named(input.read())) {
    if (isFirst && startsLikeBundle(piece.bytes))
      throw new Error('Standard input is a bundle. Save it to a file, and add that.')
    isFirst = false
    await copy.append(piece)
    if (copy.missingBytes === 0 && performance.now() >= readAt) await readCopy(copy.path!)
  }
  await copy.writeWaiting()
  const isWhole = copy.missingBytes === 0
  if (!isWhole) warnOfLoss(copy.missingBytes)
  if (!copy.path) throw new Error('Standard input was not recorded.')
  id ??= await copy.addAsRun(facts)
  await ask('runs.endInput', { run: id })
  return { id, isWhole }
}

/** If `work` leaves standard input unread, waits for its writer to finish. Returns the exit status. */
export async function withStandardInput(
  sources: string[],
  timeoutSeconds: number | undefined,
  work: (input: InputPipe | null) => Promise<number>,
): Promise<number> {
  if (!sources.includes('-')) return work(null)
  const input = new InputPipe(timeoutSeconds)
  const status = await work(input).catch((error: unknown) => {
    warn(messageOf(error))
    return 1
  })
  const lostBytes = await input.discardRest()
  if (lostBytes > 0) warnOfLoss(lostBytes)
  return status
}
