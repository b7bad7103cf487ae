// Reads the start of a file, so that it can be told whether two files are of one job.
import { formatById } from '../../formats/registry'
import { StreamReader } from '../../formats/stream-reader'
import type { FileInfo, Host } from '../../hosts/host'
import { decodeWhole } from '../../model/encoding'
import { joinPoints, STRIDE, VALUE } from '../../model/points'
import { measuresQuality } from '../../model/roles'
import type { SeriesUpdate } from '../../model/series'
import { known, stepAt } from '../../model/steps'
import { NO_READER, UNREAD_FILE, type StreamSpec } from '../../model/stream'
import type { Copier } from '../io/file-copier'
import { curveOf, type SampledCurve } from './agreement'
import { readStart, SURROUNDINGS } from './sniff'

/** A log's bars take up most of it. A document can only be read whole. */
const SAMPLE_BYTES = { log: 128 * 1024, document: 4 * 1024 ** 2, other: 48 * 1024 }
const MAX_CURVES = 4
const MAX_POINTS = 2000

export interface FileSample {
  /** Every key, as the file has it. */
  keys: string[]
  /** A few curves whose values vary, those that measure quality first. */
  curves: SampledCurve[]
  /** Whether any curve is of training and has more than one point. */
  trains: boolean
  firstStep: number | null
  /** The paths that it names, checkpoints included. */
  paths: string[]
  hasSettings: boolean
  /** More of the file would not change it. */
  isFull: boolean
}

const countOf = ({ points, provisional }: SeriesUpdate) =>
  (points.length + provisional.length) / STRIDE

export async function sampleOf(
  host: Host,
  stream: StreamSpec,
  info: FileInfo,
  copier?: Copier,
): Promise<FileSample> {
  const format = formatById(stream.format)
  const isDocument = format.rewriteHolds === 'document'
  const limit =
    SAMPLE_BYTES[format.isLog || format.isTracker ? 'log' : isDocument ? 'document' : 'other']
  const start = copier
    ? ((await copier.next(UNREAD_FILE, info))?.bytes ?? Buffer.alloc(0))
    : await readStart(host, stream.path, limit)
  const bytes = format.isBinary ? start : decodeWhole(start)
  const { updates, digest } = new StreamReader(format, NO_READER).read(bytes, 0, SURROUNDINGS)

  const curves = updates
    .filter((update) => countOf(update) > 1)
    .sort((a, b) => Number(measuresQuality(b.key)) - Number(measuresQuality(a.key)))
    .slice(0, 4 * MAX_CURVES)
    .flatMap(({ key, points, provisional }) => {
      const all = joinPoints(points, provisional)
      const starts = Array.from(
        { length: Math.min(MAX_POINTS, all.length / STRIDE) },
        (_, index) => index * STRIDE,
      )
      const steps = starts.map((at) => stepAt(digest.clock, all, at))
      const values = starts.map((at) => all[at + VALUE]!)
      return curveOf(steps, values, measuresQuality(key)) ?? []
    })
    .slice(0, MAX_CURVES)
  const isTraining = ({ split }: SeriesUpdate) => split !== 'eval' && split !== 'test'
  return {
    keys: updates.map(({ key }) => key),
    curves,
    trains: updates.some((update) => isTraining(update) && countOf(update) > 1),
    firstStep: known(Math.min(...curves.map(({ steps }) => steps[0]!))),
    paths: [...(digest.paths ?? []), ...(digest.checkpoints ?? []).map(({ path }) => path)],
    hasSettings: Object.keys(digest.settings).length > 0,
    isFull: !isDocument && info.size >= limit,
  }
}
