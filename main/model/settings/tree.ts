// Turns a config's tree into named settings, without losing any part of it.
import { REDACTED, type Setting } from '@shared/model'
import { isSecret } from '../secrets/names'

/** What lies deeper is one setting, in JSON. */
const MAX_DEPTH = 16

const isGroup = (value: unknown): value is object => typeof value === 'object' && value !== null

/** A list of plain values is one setting; a list that holds dicts is taken apart by index. */
const hasParts = (group: object): boolean =>
  Array.isArray(group)
    ? group.some((item) => isGroup(item) && !Array.isArray(item))
    : Object.keys(group).length > 0

const withFiniteNumbers = (value: unknown) =>
  typeof value === 'number' && !Number.isFinite(value) ? String(value) : value

/** Kubernetes and its kin write a variable as `{name: HF_TOKEN, value: …}`. */
const isSecretEntry = (tree: object, key: string, value: unknown) =>
  key === 'value' && 'name' in tree && isSecret(String(tree.name), String(value))

/** `{optim: {lr: 1}, steps: [{name: 'flip'}]}` gives `optim.lr` and `steps.0.name`. */
export function* settingsOfTree(tree: object, path: string[] = []): Generator<[string, Setting]> {
  for (const [key, value] of Object.entries(tree)) {
    const own = [...path, key]
    if (isSecretEntry(tree, key, value)) yield [own.join('.'), REDACTED]
    else if (!isGroup(value)) yield [own.join('.'), withFiniteNumbers(value) as Setting]
    else if (hasParts(value) && own.length < MAX_DEPTH) yield* settingsOfTree(value, own)
    else yield [own.join('.'), JSON.stringify(value, (_key, item) => withFiniteNumbers(item))]
  }
}
