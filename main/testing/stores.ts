// Trackers' stores for tests: real ones, and written ones of any size.
import { cpSync, mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { crc32, deflateSync } from 'node:zlib'
import { integer, nested, summary } from './event-files'

const BLOCK_BYTES = 32_768

/** Returns the copy's path. */
export function copyStore(workspace, name, to = name) {
  cpSync(join(__dirname, '../sources/stores/fixtures', name), workspace.path(to), {
    recursive: true,
  })
  return workspace.path(to)
}

/** Returns a function that frames one record after the other, as they lie in a `.wandb` file. */
export function wandbFramer() {
  let position = 7
  return (record) => {
    const pieces = position === 7 ? [Buffer.from(':W&B\xe1\xbe\0', 'latin1')] : []
    for (let at = 0, isFirst = true; at < record.length;) {
      const room = BLOCK_BYTES - (position % BLOCK_BYTES)
      if (room < 7) {
        pieces.push(Buffer.alloc(room))
        position += room
        continue
      }
      const data = record.subarray(at, at + room - 7)
      const isLast = at + data.length === record.length
      const head = Buffer.of(
        0,
        0,
        0,
        0,
        data.length & 255,
        data.length >> 8,
        isLast ? (isFirst ? 1 : 4) : isFirst ? 2 : 3,
      )
      head.writeUInt32LE(crc32(Buffer.concat([head.subarray(6), data])))
      pieces.push(head, data)
      isFirst = false
      position += 7 + data.length
      at += data.length
    }
    return Buffer.concat(pieces)
  }
}

export const wandbFile = (records) => Buffer.concat(records.map(wandbFramer()))

/** Versions up to 0.17 have one `key` for an item, and later ones a `nested_key`. */
const items = (values, keyField) =>
  Object.entries(values).map(([key, value]) =>
    nested(
      1,
      nested(keyField, key),
      nested(16, typeof value === 'number' ? String(value) : JSON.stringify(value)),
    ),
  )

export const wandbRecords = {
  row: (step, values, keyField = 2) =>
    nested(
      2,
      ...items(
        { ...values, _step: step, _timestamp: 1_700_000_000 + step, _runtime: step },
        keyField,
      ),
    ),
  summary: (values, keyField = 1) => nested(3, ...items(values, keyField)),
  config: (values) => nested(5, ...items(values, 1)),
  run: (name) => nested(17, nested(8, name)),
  metric: (pattern, stepMetric) => nested(12, nested(2, pattern), nested(4, stepMetric)),
  output: (text) => nested(13, nested(3, text)),
  exit: (code) => nested(18, integer(1, code)),
}

/** `files` are by their paths in the run's folder. */
export function writeMlflowRun(
  experiment,
  id,
  files,
  { status = 3, startedAt = 1_700_000_000_000, endedAt = null } = {},
) {
  const meta = `experiment_id: '1'\nlifecycle_stage: active\nrun_uuid: ${id}\nname: ''\nstart_time: ${startedAt}\nend_time: ${endedAt}\nstatus: ${status}\n`
  for (const [name, text] of Object.entries({ 'meta.yaml': meta, ...files })) {
    mkdirSync(dirname(join(experiment, id, name)), { recursive: true })
    writeFileSync(join(experiment, id, name), text)
  }
  return join(experiment, id)
}

/** A grey PNG of noise, which packs no smaller than its pixels. Each seed gives another. */
export function png(seed, size = 8) {
  const chunk = (type, data) => {
    const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)])
    bytes.writeUInt32BE(data.length)
    bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4)
    return bytes
  }
  const head = Buffer.of(0, 0, size >> 8, size & 255, 0, 0, size >> 8, size & 255, 8, 0, 0, 0, 0)
  let state = seed + 1
  const rows = Buffer.alloc(size * (size + 1)).map((_, at) =>
    at % (size + 1) === 0 ? 0 : (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) >>> 24,
  )
  const magic = Buffer.from('\x89PNG\r\n\x1a\n', 'latin1')
  return Buffer.concat([
    magic,
    chunk('IHDR', head),
    chunk('IDAT', deflateSync(rows, { level: 0 })),
    chunk('IEND', Buffer.alloc(0)),
  ])
}

export const imageEvent = (step, tag, bytes) => summary(step, tag, nested(4, nested(4, bytes)))

export const textEvent = (step, tag, text) =>
  summary(
    step,
    `${tag}/text_summary`,
    nested(9, nested(1, nested(1, 'text'))),
    nested(8, integer(1, 7), nested(8, text)),
  )
