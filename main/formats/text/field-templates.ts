// The kinds of line that dicts and rows of tables make: one for each list of names.
import { memoized } from '@shared/memoized'
import { idOf, isPositionUse, type Slot, type Template } from '../evidence/template'
import { aboutName } from '../placement/field-names'
import type { FieldNumbers } from '../structured/fields'

const MAX_CACHED = 500
const templates = new Map<string, Template>()

/** A short name without a serial number, such as a data set's, may tell two kinds of line apart. */
export const isLabel = memoized((text) => /^\p{L}(?:[\p{L}_ -]|\d{1,3}(?!\d)){0,30}$/u.test(text))

function build(id: string, found: FieldNumbers, source: Template['source']): Template {
  const { numbers, labels } = found
  const slots = numbers.map(({ name, use, unit, split }): Slot => ({
    name,
    use,
    unit: unit ?? undefined,
    split: split ?? found.split ?? undefined,
    isExplicit: true,
    isFragment: use === 'nothing',
  }))
  const hasPosition = slots.some(({ use }) => isPositionUse(use))
  const hasQuality = slots.some(({ use, name }) => use === 'metric' && aboutName(name).isQuality)
  return {
    id,
    text: [...labels, ...slots.map(({ name }) => `${name}: {}`)].join(', '),
    source,
    slots,
    wordCount: slots.length,
    startsWithPosition: false,
    isClosing: false,
    isFamiliar: source === 'fields' && (hasPosition || hasQuality),
  }
}

/** Remembered only for speed: most rows have the names of the one before. */
let last: { found: FieldNumbers; template: Template } | null = null

function isLikeLast({ numbers, labels, split }: FieldNumbers, source: Template['source']): boolean {
  if (last?.template.source !== source || last.found.split !== split) return false
  const { found } = last
  if (labels.length + found.labels.length > 0 || numbers.length !== found.numbers.length)
    return false
  return numbers.every(({ name }, at) => name === found.numbers[at]!.name)
}

export function templateOfFields(found: FieldNumbers, source: Template['source']): Template {
  if (!isLikeLast(found, source)) last = { found, template: cachedTemplate(found, source) }
  return last!.template
}

function cachedTemplate(found: FieldNumbers, source: Template['source']): Template {
  let signature = `${source} ${found.split} ${found.labels.filter(isLabel).join()}`
  for (const { name } of found.numbers) signature += `\0${name}`
  let template = templates.get(signature)
  if (template) return template
  if (templates.size >= MAX_CACHED) templates.clear()
  template = build(idOf(signature), { ...found, labels: found.labels.filter(isLabel) }, source)
  templates.set(signature, template)
  return template
}
