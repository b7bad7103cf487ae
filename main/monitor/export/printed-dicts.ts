// Finds, in the kept logs, the dict that a point was read from.
import { plainText } from '@shared/ansi'
import type { LogPlace, Setting } from '@shared/model'
import type { Logs } from '../../catalog/logs'
import { MAX_LINE_BYTES } from '../../formats/limits'
import { findDict } from '../../formats/structured/dict'
import { parseQuantity, type Field } from '../../formats/structured/fields'
import { maskField, maskText } from '../../model/secrets/masking'
import { parseSetting } from '../../model/settings/values'

const WINDOW_BYTES = 4 * MAX_LINE_BYTES
const LOOK_BACK_BYTES = 64 * 1024
const LINE = /[\r\n]*([^\r\n]*)/y

export class PrintedDicts {
  /** Lines are asked for nearly in order, so one window of each log is cached, a character per byte. */
  private readonly windows = new Map<number, { from: number; text: string }>()

  constructor(private readonly logs: Logs) {}

  fieldsAt(place: LogPlace): Field[] {
    const line = this.lineAt(place)
    if (!line.includes('{')) return []
    return findDict(plainText(Buffer.from(line, 'latin1').toString()))?.fields ?? []
  }

  textAt(place: LogPlace): [string, Setting][] {
    return this.fieldsAt(place)
      .filter(([, text]) => !parseQuantity(text))
      .map(([name, text]) => [maskText(name), parseSetting(maskField(name, text))])
  }

  private lineAt({ log, offset }: LogPlace): string {
    let window = this.windows.get(log)
    if (!window || offset < window.from || offset + MAX_LINE_BYTES > window.from + WINDOW_BYTES) {
      const from = Math.max(0, offset - LOOK_BACK_BYTES)
      window = { from, text: this.logs.bytes(log, from, from + WINDOW_BYTES).toString('latin1') }
      this.windows.set(log, window)
    }
    LINE.lastIndex = offset - window.from
    return LINE.exec(window.text)?.[1] ?? ''
  }
}
