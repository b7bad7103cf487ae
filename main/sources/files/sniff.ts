// Looks into a file, to choose its format and to tell a training log from any other file.
import { constants, gunzipSync } from 'node:zlib'
import type { Format } from '../../formats/format'
import { aboutName } from '../../formats/placement/field-names'
import { detectFormat } from '../../formats/registry'
import { StreamReader } from '../../formats/stream-reader'
import type { Host } from '../../hosts/host'
import { decodeWhole } from '../../model/encoding'
import { NO_READER } from '../../model/stream'

const SAMPLE_BYTES = 128 * 1024
const HEAD_BYTES = 16 * 1024

export const isGzip = (head: Buffer): boolean => head[0] === 0x1f && head[1] === 0x8b

async function readStart(host: Host, path: string, length: number): Promise<Buffer> {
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

/** `judgesFrom` is the length from which evidence counts. Words alone are quicker, and mostly enough. */
function showsTraining(format: Format, sample: Buffer, judgesFrom = Infinity): boolean {
  const surroundings = {
    split: null,
    marks: [],
    marksAreArrivals: true,
    patterns: [],
    corrections: [],
    wasRead: () => false,
  }
  const { updates, digest } = new StreamReader(format, NO_READER, judgesFrom).read(
    sample,
    0,
    surroundings,
  )
  const hasPosition = [digest.progress.step, digest.progress.epoch, digest.progress.index].some(
    (part) => part !== null,
  )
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

/** Judges by the start of the file and, for a log, by its end. */
export async function holdsTraining(
  host: Host,
  path: string,
  format: Format,
  size: number,
): Promise<boolean> {
  const start = decodeWhole(await readStart(host, path, SAMPLE_BYTES))
  if (showsTraining(format, start) || (format.isLog && showsTraining(format, start, 0))) return true
  return (
    format.isLog &&
    size > SAMPLE_BYTES &&
    showsTraining(format, await host.read(path, size - SAMPLE_BYTES, SAMPLE_BYTES))
  )
}
