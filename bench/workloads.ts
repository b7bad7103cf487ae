import { closeSync, mkdirSync, openSync, writeSync } from 'node:fs'
import { dirname } from 'node:path'
import { maskedCrc } from '../main/formats/binary/crc32'

export const TAGS = ['loss', ...Array.from({ length: 9 }, (_, index) => `metric_${index + 1}`)]
export const SPIKE = 1000
const STEPS_PER_WRITE = 10_000

/** A falling curve with noise that is the same each time. */
export const lossAt = (step, seed = 0) =>
  2 + seed / 500 + 5 / Math.sqrt(step + 1) + Math.sin((step + seed) ** 2) / 10

export const spikeStep = (steps) => Math.floor(steps * 0.618)

function writeInPieces(path, pieces) {
  mkdirSync(dirname(path), { recursive: true })
  const file = openSync(path, 'w')
  for (const piece of pieces) writeSync(file, piece)
  closeSync(file)
}

/** One scalar event with its framing, as `SummaryWriter.add_scalar` writes it. Returns its end. */
function putScalar(bytes, view, start, step, tag, value) {
  let at = start + 12
  bytes[at++] = 0x09
  at = bytes.writeDoubleLE(1_900_000_000 + step / 10, at)
  bytes[at++] = 0x10
  let rest = step
  for (; rest >= 128; rest >>>= 7) bytes[at++] = (rest & 127) | 128
  for (const byte of [rest, 0x2a, tag.length + 9, 0x0a, tag.length + 7, 0x0a, tag.length])
    bytes[at++] = byte
  at += bytes.write(tag, at, 'latin1')
  bytes[at++] = 0x15
  at = bytes.writeFloatLE(value, at)

  bytes.writeUInt32LE(at - start - 12, start)
  bytes.writeUInt32LE(0, start + 4)
  bytes.writeInt32LE(maskedCrc(view, start, start + 8), start + 8)
  return bytes.writeInt32LE(maskedCrc(view, start + 12, at), at)
}

/** Ten metrics a step. The loss has a spike of one step. */
export function writeEvents(folder, steps, seed = 0) {
  const bytes = Buffer.alloc(Math.min(steps, STEPS_PER_WRITE) * TAGS.length * 64)
  const view = new DataView(bytes.buffer, bytes.byteOffset)
  function* pieces() {
    for (let first = 0; first < steps; first += STEPS_PER_WRITE) {
      let at = 0
      for (let step = first; step < Math.min(steps, first + STEPS_PER_WRITE); step++) {
        TAGS.forEach((tag, index) => {
          const value =
            index === 0 && step === spikeStep(steps) ? SPIKE : lossAt(step + index, seed)
          at = putScalar(bytes, view, at, step, tag, value)
        })
      }
      yield bytes.subarray(0, at)
    }
  }
  writeInPieces(`${folder}/events.out.tfevents.1900000000.bench`, pieces())
}

export function logLine(step, seed = 0) {
  const stamp = new Date(1_900_000_000_000 + step * 250)
    .toISOString()
    .replace('T', ' ')
    .slice(0, 23)
  const loss = lossAt(step, seed)
  return `${stamp} INFO step ${step} | loss ${loss.toFixed(4)} | grad_norm ${(loss / 3).toFixed(3)} | lr ${(3e-4 / (1 + step / 1e6)).toExponential(3)} | tok/s ${Math.round(40_000 * loss)}\n`
}

/** A log in which every line has a time, a step and four metrics. Returns the number of lines. */
export function writeLog(path, bytes) {
  let step = 0
  function* pieces() {
    for (let written = 0; written < bytes;) {
      const text = Array.from({ length: STEPS_PER_WRITE }, () => logLine(++step)).join('')
      written += text.length
      yield text
    }
  }
  writeInPieces(path, pieces())
  return step
}
