// Every format, and how a file is matched with one.
import { decodeWhole } from '../model/encoding'
import { traitsOf, type FormatId } from '../model/format-traits'
import type { Format, FormatReader } from './format'
import { config, results } from './structured/config'
import { history } from './structured/history'
import { statusFile } from './structured/status-file'
import { table } from './structured/table'
import { trainmeter } from './structured/trainmeter'
import { samples } from './system/samples'
import { events } from './tensorboard/events'
import { jsonLines, text } from './text/text'
import { storeRecords } from './trackers/store-records'
import { wandb } from './trackers/wandb'

/** A file gets the first that recognizes it. Their traits are in `model/format-traits.ts`. */
const READERS: Record<FormatId, FormatReader<any>> = {
  events,
  wandb,
  trainmeter,
  jsonl: jsonLines,
  history,
  table,
  text,
  config,
  results,
  status: statusFile,
  store: storeRecords,
  samples,
}

const FORMATS = Object.entries(READERS).map(([id, reader]): Format => ({
  id,
  ...traitsOf({ format: id }),
  ...reader,
}))

export function formatById(id: string): Format {
  const format = FORMATS.find((one) => one.id === id)
  if (!format) throw new Error(`This version of Stepwatch does not know the format "${id}".`)
  return format
}

/** Logs hold escapes and backspaces, and may have holes of zeros. */
function isBinary(head: Buffer): boolean {
  const sample = head
    .subarray(0, 8192)
    .toString()
    .replace(/\0{64,}/g, '')
  // oxlint-disable-next-line no-control-regex -- counting control characters is the point
  const odd = sample.match(/[\0-\x06\x0e-\x1a\x1c-\x1f]/g)?.length ?? 0
  return odd > Math.max(2, sample.length * 0.03)
}

function textOf(bytes: Buffer): string | null {
  const decoded = decodeWhole(bytes)
  return isBinary(decoded) ? null : decoded.toString('utf8', 0, 16_384).trimStart()
}

/** `bytes` is the start of the file, unpacked. Null for a binary file of no known kind. */
export function detectFormat(fileName: string, bytes: Buffer): Format | null {
  let sample: string | null | undefined
  const head = {
    name: fileName.toLowerCase().replace(/\.gz$/, ''),
    bytes,
    get text() {
      return sample === undefined ? (sample = textOf(bytes)) : sample
    },
  }
  return FORMATS.find((format) => format.recognizes?.(head)) ?? null
}
