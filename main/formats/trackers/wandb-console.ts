// Takes what a script printed out of a `.wandb` file's records.
import { MalformedMessage, Wire } from '../binary/wire'
import { forEachRecord, HISTORY, kindOfRecord, SUMMARY } from './wandb-framing'

const OUTPUT_FIELDS = [4, 13]
const LINE = 3

/** `position` is where in the file the bytes begin. */
export function consoleOf(bytes: Buffer, position: number): { text: Buffer; used: number } {
  const pieces: Buffer[] = []
  const whole = new Wire(bytes)
  const isUseless = (start: number, end: number) => {
    const kind = kindOfRecord(whole, start, end)
    return kind === HISTORY || kind === SUMMARY
  }
  const { used } = forEachRecord(bytes, position, isUseless, (record, start, end) => {
    const wire = record === bytes ? whole : new Wire(record)
    ;[wire.at, wire.limit] = [start, end]
    try {
      for (let field = wire.nextField(end); field !== 0; field = wire.nextField(end)) {
        if (!OUTPUT_FIELDS.includes(field)) wire.skip()
        else
          wire.message((part) => {
            if (part === LINE) pieces.push(wire.buffer())
          })
      }
    } catch (error) {
      // The reader of the file's metrics tells of it.
      if (!(error instanceof MalformedMessage)) throw error
    }
  })
  return { text: Buffer.concat(pieces), used }
}
