// Unpacks and checks a bundle. Its errors finish the sentence "X cannot be opened as a bundle: …".
import type { z } from 'zod'
import { formatBytes } from '@shared/display'
import { decodePoints } from '../../catalog/columns'
import { MAX_DOCUMENT_BYTES, MAX_PACKING_RATIO } from '../../formats/limits'
import { STRIDE } from '../../model/points'
import type { Mark } from '../../model/stream'
import { entriesOf, totalSize, unpackAll, type UnpackOptions } from '../../sources/files/zip'
import {
  BUNDLE_VERSION,
  CHECKSUMS,
  MANIFEST,
  MARK_BYTES,
  MAX_BUNDLE_BYTES,
  newChecksum,
  runFile,
  streamFile,
} from './bundle-layout'
import {
  checksumsSchema,
  manifestSchema,
  runSchema,
  versionSchema,
  type BundledRun,
  type BundledStream,
  type BundleManifest,
} from './bundle-schema'

const MAX_BLOCK_POINTS = 65_536

export const damaged = (what: string): Error => new Error(`it is damaged (${what})`)

function cutShort(error: unknown): never {
  throw new Error('it is damaged or cut short', { cause: error })
}

function parsed<Data>(name: string, bytes: Buffer | undefined, schema: z.ZodType<Data>): Data {
  if (!bytes) throw damaged(`${name} is missing`)
  let data: unknown
  try {
    data = JSON.parse(bytes.toString())
  } catch {
    throw damaged(`${name} is not JSON`)
  }
  const result = schema.safeParse(data)
  if (result.success) return result.data
  throw damaged(`${name} has no valid ${result.error.issues[0]!.path.join('.') || 'contents'}`)
}

async function unpack(packed: Buffer, options: UnpackOptions): Promise<Map<string, Buffer>> {
  const entries = await entriesOf(packed).catch(cutShort)
  const plausible = Math.max(MAX_DOCUMENT_BYTES, packed.length * MAX_PACKING_RATIO)
  const limit = Math.min(MAX_BUNDLE_BYTES, plausible)
  if (totalSize(entries) > limit) throw new Error(`it unpacks to more than ${formatBytes(limit)}`)

  if (new Set(entries.map(({ name }) => name)).size < entries.length)
    throw damaged('it holds a file twice')

  const json = async <Data>(name: string, schema: z.ZodType<Data>) => {
    const entry = entries.find((one) => one.name === name)
    return parsed(name, await entry?.unpack().catch(cutShort), schema)
  }
  if ((await json(MANIFEST, versionSchema)).version > BUNDLE_VERSION)
    throw new Error('a newer Stepwatch made it. Update Stepwatch')
  const checksums = await json(CHECKSUMS, checksumsSchema)

  const covered = entries.filter(({ name }) => name !== CHECKSUMS)
  const sums = new Map(covered.map(({ name }) => [name, newChecksum()]))
  const addToSum = (name: string, piece: Buffer) => sums.get(name)!.update(piece)
  const files = await unpackAll(covered, options, addToSum).catch(cutShort)
  for (const [name, sum] of sums) {
    if (sum.digest('hex') !== checksums[name]) throw damaged(`${name} does not match its checksum`)
  }
  return files
}

export class Bundle {
  readonly manifest: BundleManifest
  /** The manifest's runs, and those that were joined to them. */
  readonly runs = new Map<string, BundledRun>()

  private constructor(private readonly files: Map<string, Buffer>) {
    this.manifest = parsed(MANIFEST, files.get(MANIFEST), manifestSchema)
    for (const id of this.manifest.runs) this.readRun(id)
  }

  static async open(packed: Buffer, options: UnpackOptions): Promise<Bundle> {
    return new Bundle(await unpack(packed, options))
  }

  log(run: BundledRun, stream: BundledStream): Buffer {
    const name = streamFile(run.id, stream.id, 'log.txt')
    if (this.file(name).length !== stream.length) throw damaged(`${name} has the wrong length`)
    return this.file(name)
  }

  marks(run: BundledRun, stream: BundledStream): Mark[] {
    const name = streamFile(run.id, stream.id, 'marks.bin')
    const bytes = this.file(name)
    const marks = Array.from({ length: Math.floor(bytes.length / MARK_BYTES) }, (_, index) => ({
      offset: bytes.readDoubleLE(index * MARK_BYTES),
      time: bytes.readDoubleLE(index * MARK_BYTES + 8),
    }))
    if (!marks.every(({ offset, time }) => [offset, time].every(Number.isSafeInteger)))
      throw damaged(`${name} is not valid`)
    return marks
  }

  *points(run: BundledRun, stream: BundledStream) {
    const name = streamFile(run.id, stream.id, 'points.bin')
    let at = 0
    for (const { count, ...label } of stream.series) {
      const bytes = this.file(name)
      for (let left = count; left > 0;) {
        const length = at + 4 <= bytes.length ? bytes.readUInt32LE(at) : 0
        const block = bytes.subarray(at + 4, at + 4 + length)
        const held = block.length >= 4 ? block.readUInt32LE(0) : 0
        if (held === 0 || held > Math.min(left, MAX_BLOCK_POINTS) || block.length < length)
          throw damaged(`${name} is not valid`)
        const points = decodePoints(block)
        at += 4 + length
        left -= points.length / STRIDE
        yield { ...label, points }
      }
    }
  }

  private readRun(id: string): void {
    if (this.runs.has(id)) throw damaged(`it holds the run ${id} twice`)
    const run = parsed(runFile(id), this.files.get(runFile(id)), runSchema)
    const isEach = (field: 'id' | 'path') =>
      new Set(run.streams.map((stream) => stream[field])).size === run.streams.length
    if (run.id !== id || !isEach('id') || !isEach('path'))
      throw damaged(`${runFile(id)} is not valid`)
    this.runs.set(id, run)
    for (const earlier of run.choices.joined ?? []) this.readRun(earlier)
  }

  private file(name: string): Buffer {
    const bytes = this.files.get(name)
    if (!bytes) throw damaged(`${name} is missing`)
    return bytes
  }
}
