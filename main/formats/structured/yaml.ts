// Turns YAML into plain data, within bounds: aliases can make a few bytes stand for gigabytes.
import { isAlias, isMap, isScalar, isSeq, parseDocument, visit, type Alias, type Node } from 'yaml'

export const TOO_DEEP = 'it is nested too deeply'
const MAX_DEPTH = 100
/** In characters, with every alias written out. */
const MAX_EXPANDED_SIZE = 16 * 1024 ** 2
const SIZE_OF_NODE = 16
/** YAML's own tags, and Python's for plain data, say nothing that the value does not. */
const PLAIN_TAG = /^!$|^!!(?:\w+|python\/(?:none|bool|str|unicode|int|long|float|list|tuple|dict))$/
const TAG_KEY = '_tag_'

export class YamlDocument {
  readonly root: Node | null
  private readonly targets = new Map<Alias, Node | undefined>()
  private readonly open = new Set<unknown>()
  private size = 0

  /** Throws if the text is not YAML. As in Python, the last of two equal keys stands. */
  constructor(text: string) {
    const document = parseDocument(text, { uniqueKeys: false, intAsBigInt: true })
    const [error] = document.errors
    if (error?.code === 'RESOURCE_EXHAUSTION') throw new Error(TOO_DEEP)
    if (error) throw new Error(error.message.split('\n')[0]!.replace(/:$/, ''))
    this.root = document.contents
    // The library would search the whole document again for each alias.
    const anchors = new Map<string, Node>()
    visit(document, {
      Node: (_key, node, path) => {
        // The path has a pair between two levels of maps.
        if (path.length > 2 * MAX_DEPTH) throw new Error(TOO_DEEP)
        if (isAlias(node)) this.targets.set(node, anchors.get(node.source))
        else if (node.anchor) anchors.set(node.anchor, node)
      },
    })
  }

  /** An alias inside its own anchor stays as it was written: `*name`. */
  data(node: unknown = this.root): unknown {
    this.size += SIZE_OF_NODE + (isScalar(node) ? (node.source?.length ?? 0) : 0)
    if (this.size > MAX_EXPANDED_SIZE) throw new Error('its aliases expand to too much data')
    if (this.open.size > MAX_DEPTH) throw new Error(TOO_DEEP)
    if (isAlias(node)) {
      const target = this.targets.get(node)
      return !target || this.open.has(target) ? `*${node.source}` : this.data(target)
    }
    if (isScalar(node)) return withTag(node, plainScalar(node.value, node.source))
    if (!isMap(node) && !isSeq(node)) return null

    this.open.add(node)
    const data = isSeq(node) ? node.items.map((item) => this.data(item)) : this.object(node.items)
    this.open.delete(node)
    return withTag(node, data)
  }

  private object(pairs: { key: unknown; value: unknown }[]): Record<string, unknown> {
    const own: [string, unknown][] = []
    const merged: object[] = []
    for (const pair of pairs) {
      const key = this.data(pair.key)
      const value = this.data(pair.value)
      const parts = [value].flat()
      if (key === '<<' && parts.every((part) => typeof part === 'object' && part !== null))
        merged.push(...parts)
      else own.push([typeof key === 'string' ? key : JSON.stringify(key), value])
    }
    // Of merged maps, the first to have a key gives its value.
    return Object.fromEntries([...merged.reverse().flatMap(Object.entries), ...own])
  }
}

/** A tag such as `!new:torch.optim.Adam` may be all that tells two configs apart. */
function withTag(node: Node, data: unknown): unknown {
  const tag = node.tag?.replace('tag:yaml.org,2002:', '!!')
  if (!tag || PLAIN_TAG.test(tag)) return data
  if (Array.isArray(data)) return [tag, ...data]
  return isMap(node) ? { [TAG_KEY]: tag, ...(data as object) } : `${tag} ${data ?? ''}`.trim()
}

/** Dates, binary data and integers too long for a number stay as they were written. */
function plainScalar(value: unknown, source = ''): unknown {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : source
  return value === null || /^(string|number|boolean)$/.test(typeof value) ? value : source
}
