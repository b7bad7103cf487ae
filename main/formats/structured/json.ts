import { MAX_NESTING } from '../limits'
import type { Field } from './fields'

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

/** Also takes the bare NaN and Infinity that Python writes. Undefined if it is not JSON. */
export function parseJson(text: string): unknown {
  for (const candidate of [
    () => text,
    () => text.replace(/(?<=[:[,]\s{0,200})(NaN|-?Infinity)(?=\s{0,200}[,\]}])/g, '"$1"'),
  ]) {
    try {
      return JSON.parse(candidate())
    } catch {
      continue
    }
  }
  return undefined
}

/** Visits every value that is not an object, with the keys that lead to it. */
export function forEachLeaf(
  object: Record<string, unknown>,
  visit: (path: string[], value: unknown) => void,
  path: string[] = [],
): void {
  for (const [key, value] of Object.entries(object)) {
    if (!isObject(value)) visit([...path, key], value)
    else if (path.length < MAX_NESTING) forEachLeaf(value, visit, [...path, key])
  }
}

export function fieldsOf(object: Record<string, unknown>): Field[] {
  const fields: Field[] = []
  forEachLeaf(object, (path, value) => {
    if (typeof value === 'number' || typeof value === 'string')
      fields.push([path.join('/'), String(value)])
  })
  return fields
}
