// Works out what the numbers of a line mean, from the words around them. A trainer prints the same
// few lines over and over, so this is done once per shape: the line with its numbers taken out.
import type { Split } from '@shared/model'
import { splitOf, splitOfWord, wordsOf } from '../../model/roles'
import { aboutName, type Meaning } from '../placement/field-names'
import { isHeldOut } from '../placement/record'
import { pairedNames, positionMeaning, readLead, subjectOf, type Lead } from './lead'
import { isConfigDump } from './preamble'

export interface PositionSlot {
  meaning: Meaning
  /** Which of the line's numbers. */
  number: number
  total: number | null
}

export interface ValueSlot {
  key: string
  number: number
  unit: string | null
  /** The power of ten of a suffix such as `k`. */
  exponent: number
  split: Split | null
  /** It has a `:` or `=`, not just a space. */
  isExplicit: boolean
}

export interface Shape {
  positions: PositionSlot[]
  values: ValueSlot[]
  /** A named fraction, as in `evaluating HellaSwag: 10/1256`. */
  task: { text: string; number: number } | null
  split: Split | null
  startsWithPosition: boolean
  /** It opens with a word such as "best" or "final". */
  isClosing: boolean
  mentionsBest: boolean
  isConfigDump: boolean
  wordCount: number
}

const MAX_WORDS = { explicit: 6, spaced: 4 }
const UNIT =
  /^(?:\s?(%|[KMGT]i?B|ms|µs|us|secs?|seconds?|mins?|minutes?|hours?|[TG]FLOP[Ss]?)|(s|m|h|[kKMGBT])|\s(s))(?![\p{L}\d_/])|^\s?([\p{L}]{1,12}\/(?:s|sec|it|iter|step|batch|epoch)(?:\/\w+)?)(?![\p{L}\d_/])(?!\s?[:=])/u
const EXPONENTS: Record<string, number> = { k: 3, K: 3, M: 6, B: 9, T: 12 }
const STOP_WORD =
  /(?:^|\s)(?:a|an|the|at|in|on|to|for|from|with|by|of|and|or|is|are|was|took|takes|than|after|every|each|over|under|using|into|about|found|has|have|got|only|top|x)$/i
const PROSE =
  /\b(?:sav(?:e|ed|ing)|checkpoints?|(?<!data )load(?:ed|ing)|reached|resum(?:ed|ing)|writing|wrote|restor(?:ed|ing)|improved?|patience|reducing|adjusting)\b/i
const LEARNING_RATE = /^(?:lr|learning[ _]rate)$/i
const CLOSING = /^\W*(?:new |the |current )?(?:best|final|overall|lowest|highest)\b/i
/** What may stand around a count that opens a line without a name: `[100] `, `100: `, `100 | `. */
const BEFORE_BARE_COUNT = /^\s*[[|#]?\s*$/
const AFTER_BARE_COUNT = /^\s*[\]|:]:?\s/

/** `29.2% bf16 MFU` and `113446 tok/s` are named by what follows them. */
function nameFromTrail(unit: string | null, trail: string): string | null {
  const words = /^ ([\p{L}][\p{L}\d_]*(?: [\p{L}][\p{L}\d_]*)?)\s*(?:$|[|,;])/u.exec(trail)?.[1]
  // `0.2ms loss` is how long it took.
  if (words && unit === 'ms' && aboutName(words).isQuality) return null
  if (words && (aboutName(words).hasRole || aboutName(words).isQuality)) return words
  if (unit === 'ms') return 'time'
  return unit?.includes('/') ? unit : null
}

class ShapeBuilder {
  readonly shape: Shape
  /** The split that the line last named. */
  private cue: Split | null = null
  /** The metric that a sentence named before a number that was not its value. */
  private subject: string | null = null
  /** A fraction without a name, which is the step until the line names one. */
  private unnamedStep: PositionSlot | undefined
  private readonly usesOfKey = new Map<string, number>()
  private readonly texts: string[]

  constructor(texts: string[]) {
    // Padding says no more than a gap does, and patterns would backtrack over it.
    this.texts = texts.map((text) => text.replace(/\s{3,}/g, '  '))
    this.shape = {
      positions: [],
      values: [],
      task: null,
      split: null,
      startsWithPosition: false,
      isClosing: CLOSING.test(texts[0]!),
      isConfigDump: isConfigDump(texts.join('0')),
      mentionsBest: texts.some((text) => /\bbest\b/i.test(text)),
      wordCount: texts.reduce((count, text) => count + (text.match(/\p{L}{2,}/gu)?.length ?? 0), 0),
    }
  }

  build(): Shape {
    for (let number = 0; number < this.texts.length - 1;) {
      const lead = readLead(this.texts[number]!)
      if (!this.isProse(lead)) number += this.takeNumber(number, this.withSubject(lead))
      else if (this.shape.values.length === 0) break
      else number += this.texts[number + 1] === '/' ? 2 : 1
    }
    this.takeBareCount()
    this.settleUnnamedStep()
    this.shape.split ??= this.shape.values.length === 0 ? this.cue : null
    return this.shape
  }

  /** After a position, a remark between bars concerns only its own field. */
  private isProse({ context, name }: Lead): boolean {
    const field = this.shape.startsWithPosition
      ? context.slice(context.lastIndexOf('|') + 1)
      : context
    return PROSE.test(`${field} ${name}`.replace(/[/_]/g, 'x'))
  }

  private withSubject(lead: Lead): Lead {
    const { subject } = this
    this.subject = lead.isExplicit ? null : subjectOf(lead.name)
    const endsSentence = lead.isExplicit && lead.context === '' && !aboutName(lead.name).isQuality
    if (subject === null || !endsSentence || aboutName(lead.name).hasRole) return lead
    this.noteCue(lead.name)
    return { ...lead, name: subject }
  }

  private takeBareCount(): void {
    const { shape, texts } = this
    const isBare = BEFORE_BARE_COUNT.test(texts[0]!) && AFTER_BARE_COUNT.test(texts[1]!)
    const hasMetric = shape.values.some(({ key }) => splitOfWord(key) || aboutName(key).isQuality)
    if (!isBare || !hasMetric || shape.positions.some(({ meaning }) => meaning !== 'ignored'))
      return
    shape.positions.push({ meaning: 'step', number: 0, total: null })
    shape.startsWithPosition = true
  }

  /** `[1/5] step 100` counts epochs first, and `(0/4) epoch 1 batch 50` names a rank. */
  private settleUnnamedStep(): void {
    const { unnamedStep } = this
    const isOtherCounter = (slot: PositionSlot) =>
      slot !== unnamedStep && (slot.meaning === 'step' || slot.meaning === 'batch')
    if (unnamedStep && this.shape.positions.some(isOtherCounter))
      unnamedStep.meaning = this.has('epoch') ? 'ignored' : 'epoch'
  }

  /** One name may come twice on a line, for two models. */
  private unusedKey(key: string): string {
    const uses = (this.usesOfKey.get(key) ?? 0) + 1
    this.usesOfKey.set(key, uses)
    return uses === 1 ? key : `${key} (${uses})`
  }

  /** A list has no one value, though the first of an optimizer's learning rates will do. */
  private opensList({ name, opensBracket }: Lead, trail: string): boolean {
    if (!opensBracket || name === '' || /^\.?,?\s*[\])]/.test(trail)) return false
    return !LEARNING_RATE.test(name)
  }

  private get countsBatches(): boolean {
    return this.shape.positions.some(
      ({ meaning, total }) => meaning === 'batch' || (meaning === 'step' && total !== null),
    )
  }

  private has(meaning: Meaning): boolean {
    return this.shape.positions.some((position) => position.meaning === meaning)
  }

  private noteCue(text: string): void {
    // A word inside a path or an identifier is not a cue.
    const words = text
      .split(/[\s|,;:()[\]'"*=#<>]+/)
      .map((word) => word.toLowerCase().replace(/^-+|[-.]+$/g, ''))
    this.cue = words.map(splitOfWord).findLast(Boolean) ?? this.cue
  }

  /** Returns how many numbers it used up. */
  private takeNumber(number: number, lead: Lead): number {
    const trail = this.texts[number + 1]!
    const isLast = number + 2 >= this.texts.length
    const isOutOf = /^\s*(?:\/|of)\s*$/.test(trail) || (lead.opensBracket && trail.trim() === '|')
    const hasTotal = !isLast && isOutOf
    this.noteCue(lead.context)

    if (
      number === 0 &&
      this.texts[0]!.trim() === '[' &&
      /^,\s*$/.test(trail) &&
      this.texts[2]?.startsWith(']')
    ) {
      this.addPosition('epoch', 0, false)
      this.addPosition('batch', 1, false)
      return 2
    }
    const meaning = this.meaningOf(number, lead, hasTotal)
    if (meaning) {
      this.noteCue(lead.name)
      const isList = lead.opensBracket && trail.startsWith(',')
      if (!isList && !/^(?:\p{L}|[-.]\d)/u.test(trail)) this.addPosition(meaning, number, hasTotal)
      if (meaning === 'step' && lead.name === '') this.unnamedStep = this.shape.positions.at(-1)
      return hasTotal ? 2 : 1
    }
    if (hasTotal) return this.takeFraction(number, lead)

    let end = number
    while (this.texts[end + 1] === ':' && end + 2 < this.texts.length) end++
    return end > number ? end - number + 1 : this.takeValue(number, lead)
  }

  private meaningOf(number: number, lead: Lead, hasTotal: boolean): Meaning | null {
    const { name, context } = lead
    const named = positionMeaning(lead) ?? (hasTotal ? aboutName(name).fallback : null)
    // `Iter(val) [500]` gives the length of the evaluation.
    if (named === 'step' && lead.opensBracket && /\((?:val|test)\)$/.test(name)) return 'batch'
    if (named) return named
    const next = this.texts[number + (hasTotal ? 2 : 1)]!
    const isBareName = name === '' || splitOfWord(name.toLowerCase()) !== null
    const isBeforeFraction =
      /^\]?\s*\[\s*$/.test(next) && /^\s*\/\s*$/.test(this.texts[number + (hasTotal ? 3 : 2)] ?? '')
    if (!isBareName) return null
    if (this.shape.values.length > 0)
      return hasTotal && name === '' && this.closesWithCount(number) ? 'batch' : null
    if (isBeforeFraction && !this.has('epoch')) return 'epoch'
    if (!hasTotal || this.has('step') || this.has('batch') || wordsOf(context).length > 3)
      return null
    return this.has('epoch') || isHeldOut(splitOf(name)) ? 'batch' : 'step'
  }

  /** As `loss: 0.5 [640/60000]` does. */
  private closesWithCount(number: number): boolean {
    const isLast = number + 3 === this.texts.length
    const around = `${this.texts[number]!.trim().slice(-1)}${this.texts[number + 2]!.trim()}`
    return isLast && (around === '[]' || around === ')') && !this.has('step') && !this.has('batch')
  }

  private addPosition(meaning: Meaning, number: number, hasTotal: boolean): void {
    const { shape } = this
    const isFirst = shape.positions.length === 0 && shape.values.length === 0
    if (isFirst && meaning !== 'ignored' && wordsOf(this.texts[number]!).length <= 3)
      shape.startsWithPosition = true
    shape.positions.push({ meaning, number, total: hasTotal ? number + 1 : null })
  }

  /** `Accuracy: 9832/10000 (98%)` and `HellaSwag: 2500/10042 = 0.249` give their share. */
  private takeFraction(number: number, lead: Lead): number {
    const between = this.texts[number + 2]!
    const after = this.texts[number + 3]
    const givesShare =
      after !== undefined &&
      (/^\s*=\s*$/.test(between) || (/^\s*\($/.test(between) && after.startsWith('%')))
    if (givesShare && lead.isExplicit && lead.name !== '')
      return 2 + this.takeValue(number + 2, lead)
    const names = pairedNames(lead.name)
    if (names) {
      this.texts[number + 1] = ''
      names.forEach((name, at) => this.takeValue(number + at, { ...lead, name }))
      return 2
    }
    if (lead.name !== '') this.shape.task ??= { text: lead.name, number }
    return 2
  }

  private takeValue(number: number, lead: Lead): number {
    const [printedUnit = '', ...alternatives] = UNIT.exec(this.texts[number + 1]!) ?? []
    const unit = alternatives.find(Boolean) ?? null
    const trail = this.texts[number + 1]!.slice(printedUnit.length)
    // What is glued to a number, as in `62/s/gpu`, is no part of the next name.
    this.texts[number + 1] = trail.replace(/^\/\S*/, '')
    const isPartOfWord = /^(?:[\p{L}_]|[-.]\d|-\p{L}|\/)/u.test(trail)
    const isPartOfDuration = /^(?:m|h|mins?)$/.test(unit ?? '') && /^ ?$/.test(trail)
    if (lead.isOrdinal) this.noteCue(lead.name)
    if (isPartOfWord || lead.isOrdinal || this.opensList(lead, trail)) return 1
    if (isPartOfDuration && /^[ms]/.test(this.texts[number + 2] ?? '')) return 2

    const hasAverage = /^\s?\(\s*$/.test(trail) && /^\s*%?\)/.test(this.texts[number + 2] ?? '')
    const key = lead.name === '' ? nameFromTrail(unit, trail) : this.keyOf(lead)
    if (key === null || (lead.opensBracket && !lead.isExplicit)) return hasAverage ? 2 : 1

    const own = aboutName(key).split
    const isScaled = unit !== null && unit in EXPONENTS && !/mem/i.test(key)
    const split = own ?? this.inheritedSplit(key)
    if (own) this.cue = own
    if (this.shape.values.length === 0 && isHeldOut(split)) this.shape.split = split
    if (split === 'train') this.shape.split = null
    this.shape.values.push({
      key: this.unusedKey(own === null && isHeldOut(split) ? `${split}/${key}` : key),
      // An evaluation's result is the running average on its last line.
      number:
        hasAverage && isHeldOut(split) && unit === null && this.countsBatches ? number + 1 : number,
      unit: isScaled || unit === key ? null : unit,
      exponent: isScaled ? EXPONENTS[unit]! : 0,
      split,
      isExplicit: lead.isExplicit,
    })
    return hasAverage ? 2 : 1
  }

  private keyOf({ name, isExplicit }: Lead): string | null {
    const words = name.split(' ')
    if (/\.(py|cc|cpp)$/.test(name)) return null
    if (STOP_WORD.test(name) && !(isExplicit && words.length === 1)) return null
    if (words.length <= MAX_WORDS[isExplicit ? 'explicit' : 'spaced']) return name
    const ending = subjectOf(name) ?? words.slice(-2).join(' ')
    if (!isExplicit || !aboutName(ending).isQuality) return null
    this.noteCue(name)
    return ending
  }

  /** After `train loss …, val loss …`, an accuracy belongs to validation but a learning rate does not. */
  private inheritedSplit(key: string): Split | null {
    const isMixedLine = this.shape.values.length > 0 && !isHeldOut(this.shape.split)
    if (LEARNING_RATE.test(key) || (isMixedLine && key.includes('/'))) return null
    return isMixedLine && isHeldOut(this.cue) && !aboutName(key).isQuality ? null : this.cue
  }
}

/** `texts` are the pieces of the line between its numbers. */
export const shapeOf = (texts: string[]): Shape => new ShapeBuilder(texts).build()
