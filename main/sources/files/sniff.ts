// Looks into a file, to choose its format and to tell a training log from any other file.
import { constants, gunzipSync } from 'node:zlib'
import type { Format } from '../../formats/format'
import { aboutName } from '../../formats/placement/field-names'
import { detectFormat } from '../../formats/registry'
import { StreamReader, type ReadResult } from '../../formats/stream-reader'
import type { Host } from '../../hosts/host'
import { decodeWhole } from '../../model/encoding'
import { NO_READER } from '../../model/stream'
import { announcesSweep } from '../sweep/sweep-index'

const SAMPLE_BYTES = 128 * 1024
const FIRST_PIECE_BYTES = 8 * 1024
const HEAD_BYTES = 16 * 1024

export const isGzip = (head: Buffer): boolean => head[0] === 0x1f && head[1] === 0x8b

export async function readStart(host: Host, path: string, length: number): Promise<Buffer> {
  const bytes = await host.read(path, 0, length)
  if (!isGzip(bytes)) return bytes
  try {
    return gunzipSync(bytes.subarray(0, HEAD_BYTES), {
      finishFlush: constants.Z_SYNC_FLUSH,
    }).subarray(0, SAMPLE_BYTES)
  } catch {
    throw new Error(`${path} is a damaged gzip file.`)
  }
}

/** Null for a binary file of no known kind. */
export async function formatOfFile(host: Host, path: string): Promise<Format | null> {
  return detectFormat(host.paths.basename(path), await readStart(host, path, HEAD_BYTES))
}

export const SURROUNDINGS = {
  split: null,
  marks: [],
  marksAreArrivals: true,
  patterns: [],
  corrections: [],
  wasRead: () => false,
}

function isTraining(format: Format, { updates, digest }: ReadResult): boolean {
  const { step, epoch, index } = digest.progress
  const hasPosition = step !== null || epoch !== null || index !== null
  // A dataset can have a column called `score`, so a table needs a position or a loss as well.
  const isMetric = (key: string) =>
    format.isLog || hasPosition
      ? aboutName(key).isQuality || aboutName(key).hasRole
      : /loss/i.test(key)
  return (
    updates.some(({ key }) => isMetric(key)) ||
    (format.isLog && (hasPosition || digest.failure !== null))
  )
}

/** A log is read in pieces, since most show their training in the first few. */
function showsTraining(format: Format, sample: Buffer): boolean {
  const reader = new StreamReader(format, NO_READER)
  let isOutdated = false
  for (
    let from = 0, to = format.isLog ? FIRST_PIECE_BYTES : Infinity;
    from < sample.length;
    to *= 2
  ) {
    const result = reader.read(sample.subarray(from, to), from, SURROUNDINGS)
    if (isTraining(format, result)) return true
    isOutdated ||= result.digest.isOutdated ?? false
    from = to
  }
  return (
    isOutdated &&
    isTraining(format, new StreamReader(format, NO_READER).read(sample, 0, SURROUNDINGS))
  )
}

export interface Contents {
  holdsTraining: boolean
  /** It is the one console log of a sweep's jobs. */
  isSweep: boolean
}

/** Judges by the start of the file and, for a log, by its end. */
export async function judgeContents(
  host: Host,
  path: string,
  format: Format,
  size: number,
): Promise<Contents> {
  // A sweep announces itself before its first job trains.
  const head = format.isLog && decodeWhole(await readStart(host, path, FIRST_PIECE_BYTES))
  if (head && showsTraining(format, head))
    return { holdsTraining: true, isSweep: announcesSweep(head) }
  const start = decodeWhole(await readStart(host, path, SAMPLE_BYTES))
  const holdsTraining =
    showsTraining(format, start) ||
    (format.isLog &&
      size > SAMPLE_BYTES &&
      showsTraining(format, await host.read(path, size - SAMPLE_BYTES, SAMPLE_BYTES)))
  return { holdsTraining, isSweep: format.isLog && announcesSweep(start) }
}
