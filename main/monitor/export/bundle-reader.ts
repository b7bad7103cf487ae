// Unpacks and checks a bundle. Its errors finish the sentence "X cannot be opened as a bundle: …".
import { buffer } from 'node:stream/consumers'
import type { z } from 'zod'
import { formatBytes } from '@shared/display'
import { decodePoints } from '../../catalog/columns'
import { MAX_DOCUMENT_BYTES, MAX_PACKING_RATIO } from '../../formats/limits'
import { MANIFEST } from '../../model/bundle-head'
import { MAX_MEDIUM_BYTES } from '../../model/media'
import { STRIDE } from '../../model/points'
import type { Mark } from '../../model/stream'
import {
  damagedZip,
  entriesOf,
  totalSize,
  type UnpackedFiles,
  type UnpackOptions,
  type ZipFile,
} from '../../sources/files/zip'
import {
  BUNDLE_VERSION,
  CHECKSUMS,
  MARK_BYTES,
  MAX_BUNDLE_BYTES,
  newChecksum,
  runFile,
  streamFile,
  type StreamFile,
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
const MARKS_PER_SLICE = 5000

export const damaged = (what: string): Error => new Error(`it is damaged (${what})`)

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

async function unpack(zip: ZipFile, files: UnpackedFiles, options: UnpackOptions): Promise<void> {
  const entries = await entriesOf(zip).catch(damagedZip)
  const plausible = Math.max(MAX_DOCUMENT_BYTES, zip.size * MAX_PACKING_RATIO)
  const limit = Math.min(MAX_BUNDLE_BYTES, plausible)
  if (totalSize(entries) > limit) throw new Error(`it unpacks to more than ${formatBytes(limit)}`)

  if (new Set(entries.map(({ name }) => name)).size < entries.length)
    throw damaged('it holds a file twice')

  const json = async <Data>(name: string, schema: z.ZodType<Data>) => {
    const entry = entries.find((one) => one.name === name)
    return parsed(name, await entry?.open().then(buffer).catch(damagedZip), schema)
  }
  if ((await json(MANIFEST, versionSchema)).version > BUNDLE_VERSION)
    throw new Error('a newer Stepwatch made it. Update Stepwatch')
  const checksums = await json(CHECKSUMS, checksumsSchema)

  const covered = entries.filter(({ name }) => name !== CHECKSUMS)
  const sums = new Map(covered.map(({ name }) => [name, newChecksum()]))
  const addToSum = (name: string, piece: Buffer) => sums.get(name)!.update(piece)
  await files.unpack(covered, options, addToSum).catch(damagedZip)
  for (const [name, sum] of sums) {
    if (sum.digest('hex') !== checksums[name]) throw damaged(`${name} does not match its checksum`)
  }
}

export class Bundle {
  readonly manifest: BundleManifest
  /** The manifest's runs, and those that were joined to them. */
  readonly runs = new Map<string, BundledRun>()

  private constructor(private readonly files: UnpackedFiles) {
    this.manifest = this.json(MANIFEST, manifestSchema)
    for (const id of this.manifest.runs) this.readRun(id)
  }

  /** Its contents stay in `files`, which the caller closes when it is done with the bundle. */
  static async open(zip: ZipFile, files: UnpackedFiles, options: UnpackOptions): Promise<Bundle> {
    await unpack(zip, files, options)
    return new Bundle(files)
  }

  /** In slices. */
  log(run: BundledRun, stream: BundledStream): Iterable<Buffer> {
    const name = this.fileOf(run, stream, 'log.txt')
    if (this.files.sizeOf(name) !== stream.length) throw damaged(`${name} has the wrong length`)
    return this.files.slices(name)
  }

  /** In slices. */
  *marks(run: BundledRun, stream: BundledStream): Generator<Mark[]> {
    const name = this.fileOf(run, stream, 'marks.bin')
    for (const bytes of this.files.slices(name, MARKS_PER_SLICE * MARK_BYTES)) {
      const marks = Array.from({ length: Math.floor(bytes.length / MARK_BYTES) }, (_, index) => ({
        offset: bytes.readDoubleLE(index * MARK_BYTES),
        time: bytes.readDoubleLE(index * MARK_BYTES + 8),
      }))
      if (!marks.every(({ offset, time }) => [offset, time].every(Number.isSafeInteger)))
        throw damaged(`${name} is not valid`)
      yield marks
    }
  }

  *points(run: BundledRun, stream: BundledStream) {
    let at = 0
    for (const { count, ...label } of stream.series) {
      const name = this.fileOf(run, stream, 'points.bin')
      for (let left = count; left > 0;) {
        const header = this.files.read(name, at, 4)
        const length = header.length === 4 ? header.readUInt32LE() : 0
        const block = this.files.read(name, at + 4, length)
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

  /** Each with its contents, if it was kept. */
  *media(run: BundledRun, stream: BundledStream) {
    let at = 0
    for (const [index, medium] of (stream.media ?? []).entries()) {
      const name = this.fileOf(run, stream, 'media.bin')
      const length = medium.state === 'kept' ? medium.bytes : 0
      if (length > MAX_MEDIUM_BYTES || at + length > this.files.sizeOf(name)!)
        throw damaged(`${name} is not valid`)
      yield {
        index,
        medium,
        bytes: medium.state === 'kept' ? this.files.read(name, at, length) : null,
      }
      at += length
    }
  }

  private readRun(id: string): void {
    if (this.runs.has(id)) throw damaged(`it holds the run ${id} twice`)
    const run = this.json(runFile(id), runSchema)
    const isEach = (field: 'id' | 'path') =>
      new Set(run.streams.map((stream) => stream[field])).size === run.streams.length
    if (run.id !== id || !isEach('id') || !isEach('path'))
      throw damaged(`${runFile(id)} is not valid`)
    this.runs.set(id, run)
    for (const earlier of run.choices.joined ?? []) this.readRun(earlier)
  }

  private json<Data>(name: string, schema: z.ZodType<Data>): Data {
    return parsed(name, this.files.sizeOf(name) ? this.files.read(name) : undefined, schema)
  }

  private fileOf(run: BundledRun, stream: BundledStream, file: StreamFile): string {
    const name = streamFile(run.id, stream.id, file)
    if (this.files.sizeOf(name) === undefined) throw damaged(`${name} is missing`)
    return name
  }
}
