import { Zip, ZipDeflate } from 'fflate'
import { formatBytes } from '@shared/display'
import { isLive } from '@shared/model'
import type { Catalog } from '../../catalog/catalog'
import { encodePoints } from '../../catalog/columns'
import { changedMeanwhile, snapshotOfSeries } from '../../catalog/series-snapshot'
import { MANIFEST } from '../../model/bundle-head'
import { COUNT } from '../../model/outline'
import { STRIDE } from '../../model/points'
import type { RunRecord } from '../../model/run'
import { MASK_CONTEXT_BYTES, maskBytes, maskData } from '../../model/secrets/masking'
import type { Stream } from '../../model/stream'
import { contentsOf, viewOf } from '../runs/stored-run'
import {
  BUNDLE_VERSION,
  CHECKSUMS,
  MARK_BYTES,
  MAX_BUNDLE_BYTES,
  MAX_BUNDLE_FILES,
  newChecksum,
  runFile,
  streamFile,
  type StreamFile,
} from './bundle-layout'
import { mediaForBundle } from './bundle-media'
import { labelsOf, withoutOrigin } from './bundle-origin'
import type { BundleManifest } from './bundle-schema'

/** Counts points and bytes of logs. */
export interface WorkCount {
  done: number
  total: number
}

type File = [name: string, pieces: Iterable<Uint8Array>]

export const LOG_SLICE_BYTES = 256 * 1024

const json = (data: object) => [Buffer.from(`${JSON.stringify(data, null, 2)}\n`)]

function* maskedLog({ logs }: Catalog, { id, length }: Stream, work: WorkCount): Generator<Buffer> {
  for (let at = 0; at < length; at += LOG_SLICE_BYTES) {
    const end = Math.min(length, at + LOG_SLICE_BYTES)
    const from = Math.max(0, at - MASK_CONTEXT_BYTES)
    const around = logs.bytes(id, from, end + MASK_CONTEXT_BYTES)
    if (around.length < end - from) throw changedMeanwhile()
    work.done += end - at
    yield maskBytes(around).subarray(at - from, end - from)
  }
}

function* marksOf({ streams }: Catalog, { id, length }: Stream): Generator<Buffer> {
  for (let at = 0; at < length; at += LOG_SLICE_BYTES) {
    const marks = streams
      .marks(id, at, Math.min(length, at + LOG_SLICE_BYTES))
      .filter(({ offset }) => offset >= at)
    const bytes = Buffer.alloc(marks.length * MARK_BYTES)
    let end = 0
    for (const { offset, time } of marks)
      end = bytes.writeDoubleLE(time, bytes.writeDoubleLE(offset, end))
    yield bytes
  }
}

function* blocksOf(snapshots: Iterable<Float64Array>[], work: WorkCount): Generator<Buffer> {
  for (const snapshot of snapshots) {
    for (const points of snapshot) {
      const block = encodePoints(points)
      const length = Buffer.alloc(4)
      length.writeUInt32LE(block.length)
      work.done += points.length / STRIDE
      yield Buffer.concat([length, block])
    }
  }
}

/** A reader's state is left out: it holds raw text, and a stored run never reads on. */
function filesOfRun(catalog: Catalog, record: RunRecord, now: number, work: WorkCount): File[] {
  const { streams, series, earlier } = contentsOf(catalog, record)
  const { summary, locator, observation } = record
  const { choices, origin } = withoutOrigin(record.choices)
  const files: File[] = []

  const described = streams.map((stream) => {
    const own = series.filter(({ streamId }) => streamId === stream.id)
    const snapshots = own.map((one) => snapshotOfSeries(catalog.database, one))
    const add = (name: StreamFile, pieces: File[1]) =>
      files.push([streamFile(summary.id, stream.id, name), pieces])
    if (own.length > 0) add('points.bin', blocksOf(snapshots, work))
    if (stream.keepsText) {
      add('log.txt', maskedLog(catalog, stream, work))
      add('marks.bin', marksOf(catalog, stream))
      work.total += stream.length
    }
    const media = mediaForBundle(catalog, stream.id)
    if (media.list.length > 0) add('media.bin', media.contents)
    for (const { outline } of own) work.total += outline[COUNT]!
    return {
      ...stream,
      media: media.list.length > 0 ? media.list : undefined,
      series: own.map(({ id: _id, streamId: _streamId, outline, ...label }) => ({
        ...label,
        count: outline[COUNT]!,
      })),
    }
  })
  const run = {
    id: summary.id,
    seenAt: origin?.seenAt ?? now,
    wasLive: isLive(summary.state),
    host: locator.host,
    path: origin?.path ?? locator.path,
    labels: labelsOf(summary),
    project: summary.project,
    // A sweep's job has its launcher's.
    code: viewOf(catalog, record).parts().at(-1)!.code() ?? undefined,
    checkpoints: catalog.documents.get(summary.id, 'checkpoints'),
    observation,
    choices: { ...choices, joined: earlier.map((other) => other.record.summary.id) },
    streams: described,
  }
  return [
    [runFile(summary.id), json(maskData(run))],
    ...files,
    ...earlier.flatMap((other) => filesOfRun(catalog, other.record, now, work)),
  ]
}

function* zipped(files: File[]): Generator<Uint8Array> {
  const tooLarge = (limit: string) =>
    new Error(`A bundle holds at most ${limit}. Export fewer runs at a time.`)
  if (files.length >= MAX_BUNDLE_FILES) throw tooLarge(`${MAX_BUNDLE_FILES} files`)
  const packed: Uint8Array[] = []
  const zip = new Zip((error, bytes) => {
    if (error) throw error
    packed.push(bytes)
  })
  const checksums: Record<string, string> = {}
  let total = 0

  function* add([name, pieces]: File): Generator<Uint8Array> {
    const entry = new ZipDeflate(name, { level: 3 })
    const checksum = newChecksum()
    zip.add(entry)
    for (const piece of pieces) {
      total += piece.length
      if (total > MAX_BUNDLE_BYTES) throw tooLarge(formatBytes(MAX_BUNDLE_BYTES))
      checksum.update(piece)
      if (piece.length > 0) entry.push(piece)
      yield Buffer.concat(packed.splice(0))
    }
    entry.push(new Uint8Array(0), true)
    checksums[name] = checksum.digest('hex')
  }

  for (const file of files) yield* add(file)
  yield* add([CHECKSUMS, json(checksums)])
  zip.end()
  yield Buffer.concat(packed)
}

/** Takes its snapshot at once, so call it inside a transaction. */
export function writeBundle(
  catalog: Catalog,
  records: RunRecord[],
  work: WorkCount,
): Generator<Uint8Array> {
  const manifest: BundleManifest = {
    format: 'stepwatch-bundle',
    version: BUNDLE_VERSION,
    createdAt: Date.now(),
    runs: records.map(({ summary }) => summary.id),
  }
  const files = records.flatMap((record) => filesOfRun(catalog, record, manifest.createdAt, work))
  return zipped([[MANIFEST, json(manifest)], ...files])
}
