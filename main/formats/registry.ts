// Every format, and how a file is matched with one.
import { decodeWhole } from './encoding'
import type { Format } from './format'
import { config, results } from './structured/config'
import { history } from './structured/history'
import { statusFile } from './structured/status-file'
import { startsLikeTable, table } from './structured/table'
import { trainmeter } from './structured/trainmeter'
import { samples } from './system/samples'
import { events, looksLikeEvents } from './tensorboard/events'
import { jsonLines, text } from './text/text'

const FORMATS: Format<any>[] = [
  text,
  jsonLines,
  events,
  table,
  history,
  config,
  results,
  statusFile,
  trainmeter,
  samples,
]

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

/** `head` is the start of the file, unpacked. Null for a binary file of no known kind. */
export function detectFormat(fileName: string, head: Buffer): Format | null {
  const name = fileName.toLowerCase().replace(/\.gz$/, '')
  if (looksLikeEvents(head) || (name.includes('tfevents') && !name.endsWith('.csv'))) return events
  const decoded = decodeWhole(head)
  if (isBinary(decoded)) return null
  const start = decoded.toString('utf8', 0, 16_384).trimStart()
  const isOneObjectPerLine = /^\{.*\}\s*\n\s*\{/.test(start)

  if (name === 'events.jsonl' && /^\{.*"kind"\s*:/.test(start)) return trainmeter
  if (/\.(jsonl|ndjson)$/.test(name)) return jsonLines
  if (name.endsWith('.json')) {
    const isOneRow = /^\{[^[\n]*\}\s*$/.test(start)
    return isOneObjectPerLine || isOneRow ? jsonLines : history
  }
  if (/\.(csv|tsv)$/.test(name) || (!/\.(log|out|err)$/.test(name) && startsLikeTable(start)))
    return table
  return text
}
