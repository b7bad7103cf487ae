// Settings and closing numbers from the JSON and YAML files beside a run.
import { messageOf } from '@shared/errors'
import { SETTINGS_NOT_READ } from '../../model/settings/names'
import { settingsOfTree } from '../../model/settings/tree'
import { parseSetting } from '../../model/settings/values'
import type { FormatReader } from '../format'
import { MAX_CONFIG_BYTES } from '../limits'
import type { Recorder } from '../placement/recorder'
import { parseQuantity } from './fields'
import { fieldsOf, isObject, parseJson } from './json'
import { TOO_DEEP, YamlDocument } from './yaml'

/** Weights & Biases stores each setting as `{desc, value}`, beside notes of its own. */
function withoutWandbWrapping(document: Record<string, unknown>): Record<string, unknown> {
  const entries = Object.entries(document).filter(([key]) => !/^(_wandb|wandb_version)$/.test(key))
  const isWrapped = (item: unknown) =>
    isObject(item) &&
    'value' in item &&
    Object.keys(item).every((key) => /^(desc|value)$/.test(key))
  return Object.fromEntries(
    entries.map(([key, item]) => [
      key,
      isWrapped(item) ? (item as { value: unknown }).value : item,
    ]),
  )
}

export function recordSettings(recorder: Recorder, document: unknown): void {
  if (!isObject(document)) return
  for (const [name, value] of settingsOfTree(withoutWandbWrapping(document)))
    recorder.setting(name, value)
}

/** An event file's text summary: JSON, or a table with rows such as `|lr|0.001|`. */
export function recordSettingsText(recorder: Recorder, text: string): void {
  const document = parseJson(text)
  if (document !== undefined) return recordSettings(recorder, document)
  const rows = [...text.matchAll(/^\|([^|\n]+)\|(.*)\|\s*$/gm)]
  for (const [, name, value] of rows.slice(rows.findIndex(([row]) => /^[-|: ]+$/.test(row)) + 1))
    recorder.setting(name!.trim(), parseSetting(value!.trim()))
}

const STRING_OR_LONG_INTEGER = /"(?:[^"\\]|\\.)*"?|(?<![\w.+-])-?\d{16,}(?![\w.])/g

/** A seed of 19 digits would be rounded as a number. */
const quoteLongIntegers = (json: string) =>
  json.replace(STRING_OR_LONG_INTEGER, (found) =>
    found.startsWith('"') || Number.isSafeInteger(Number(found)) ? found : `"${found}"`,
  )

export const config: FormatReader<null> = {
  start: () => null,
  read(_state, bytes, _offset, recorder) {
    delete recorder.digest.warnings.config
    try {
      if (bytes.length > MAX_CONFIG_BYTES)
        throw new Error(`it is larger than ${MAX_CONFIG_BYTES / 1024 ** 2} MiB`)
      const text = bytes.toString()
      const document = parseJson(quoteLongIntegers(text)) ?? new YamlDocument(text).data()
      if (document !== null && !isObject(document)) throw new Error('it has no names and values')
      // The file is read whole, so what it no longer says is gone.
      recorder.digest.settings = {}
      recordSettings(recorder, document)
    } catch (error) {
      const reason = error instanceof RangeError ? TOO_DEEP : messageOf(error)
      recorder.warn('config', `${SETTINGS_NOT_READ}: ${reason}`)
    }
    return bytes.length
  },
}

/** Files such as `all_results.json`. */
export const results: FormatReader<null> = {
  start: () => null,
  read(_state, bytes, _offset, recorder) {
    const document = parseJson(bytes.toString())
    for (const [name, text] of isObject(document) ? fieldsOf(document) : []) {
      const quantity = parseQuantity(text)
      if (quantity && name !== 'epoch' && !name.startsWith('_'))
        recorder.result(name, quantity.value)
    }
    return bytes.length
  },
}
