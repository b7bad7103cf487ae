// Works out what the words around a line's numbers suggest about them. A trainer prints the same
// few lines over and over, so this is done once per shape: the line with its numbers taken out.
import type { Split } from '@shared/model'
import { splitOf, splitOfWord, wordsOf } from '../../model/roles'
import { isPositionUse, type Slot, type Template, type Use } from '../evidence/template'
import { MAX_LIST } from '../limits'
import { aboutName, slotUseOf, type Meaning } from '../placement/field-names'
import { isHeldOut } from '../placement/record'
import { isFamiliarLine, kindIdOf } from './first-sight'
import { pairedNames, positionMeaning, readLead, subjectOf, type Lead } from './lead'
import { isConfigDump } from './preamble'
import { keyOf, lengthOfList, nameFromTrail, readUnit } from './value-names'

export interface Shape {
  template: Template
  /** A named fraction, as in `evaluating HellaSwag: 10/1256`. */
  task: { text: string; number: number } | null
  /** The split that the line last named. */
  cue: Split | null
  mentionsBest: boolean
  isConfigDump: boolean
}

const REMARK =
  /\b(?:sav(?:e|ed|ing)|checkpoints?|(?<!data )load(?:ed|ing)|reached|resum(?:ed|ing)|writing|wrote|restor(?:ed|ing)|improved?|patience|reducing|adjusting)\b/i
const LOOKS_BACK = /\b(?:best|so far|lowest|highest)\b[^|]*$/i
const LEARNING_RATE = /^(?:lrs?|learning[ _]rates?)$/i
const CLOSING = /^\W*(?:new |the |current )?(?:best|final|overall|lowest|highest)\b/i
/** What may stand around a count that opens a line without a name: `[100] `, `100: `, `100 | `. */
const BEFORE_BARE_COUNT = /^\s*[[|#]?\s*$/
const AFTER_BARE_COUNT = /^\s*[\]|:]:?\s/
/** The rest of a name that holds a count, as in `loss of 48 batches: `. */
const REST_OF_NAME = /^(?: \p{L}+){1,3} ?(?:[:=]| is| was)\s*$/u

class ShapeBuilder {
  private readonly slots: Slot[]
  private readonly texts: string[]
  private task: Shape['task'] = null
  private startsWithPosition = false
  private cue: Split | null = null
  /** The metric that a sentence named before a number that was not its value. */
  private subject: string | null = null
  /** A fraction without a name, which is the step until the line names one. */
  private unnamedStep: Slot | undefined
  /** A remark that comes before any value concerns the rest of the line. */
  private remark: 'none' | 'number' | 'rest' = 'none'
  private readonly values: Slot[] = []
  private readonly positions: Slot[] = []
  private readonly usesOfKey = new Map<string, number>()

  constructor(private readonly printedTexts: string[]) {
    // Padding says no more than a gap does, and patterns would backtrack over it.
    this.texts = printedTexts.map((text) => text.replace(/\s{3,}/g, '  '))
    this.slots = printedTexts.slice(1).map(() => ({ name: '', use: 'nothing' }))
  }

  build(): Shape {
    const { printedTexts: texts, slots } = this
    const text = this.texts.join('{}')
    for (let number = 0; number < slots.length;) {
      const lead = readLead(this.texts[number]!)
      if (this.remark !== 'rest')
        this.remark = !this.isRemark(lead) ? 'none' : this.values.length > 0 ? 'number' : 'rest'
      slots[number]!.name = lead.name
      number += this.takeNumber(number, this.withSubject(number, lead))
    }
    this.takeBareCount()
    this.settleUnnamedStep()
    this.settleOuterStep()
    const words = {
      slots,
      startsWithPosition: this.startsWithPosition,
      isClosing: CLOSING.test(texts[0]!),
      wordCount: text.match(/\p{L}{2,}/gu)?.length ?? 0,
    }
    const isDump = this.values.length > 1 && isConfigDump(texts.join('0'))
    const isFamiliar = !isDump && isFamiliarLine(words)
    return {
      template: { id: kindIdOf(texts), text, source: 'line', isFamiliar, ...words },
      task: this.task,
      cue: this.cue,
      isConfigDump: isDump,
      mentionsBest: /\bbest\b/i.test(text),
    }
  }

  /** After a position, a remark between bars concerns only its own field. */
  private isRemark({ context, name }: Lead): boolean {
    const field = this.startsWithPosition ? context.slice(context.lastIndexOf('|') + 1) : context
    return REMARK.test(`${field} ${name}`.replace(/[/_]/g, 'x'))
  }

  private withSubject(number: number, lead: Lead): Lead {
    const { subject } = this
    const isCountInName =
      number + 1 < this.slots.length && REST_OF_NAME.test(this.texts[number + 1]!)
    this.subject = isCountInName
      ? subjectOf(lead.phrase, true)
      : lead.isExplicit
        ? null
        : subjectOf(lead.name)
    if (isCountInName && this.subject) return { ...lead, name: lead.phrase, isExplicit: false }
    const endsSentence = lead.isExplicit && lead.context === '' && !aboutName(lead.name).isQuality
    if (subject === null || !endsSentence || aboutName(lead.name).hasRole) return lead
    this.noteCue(lead.name)
    return { ...lead, name: subject }
  }

  private takeBareCount(): void {
    const { texts } = this
    const isBare = BEFORE_BARE_COUNT.test(texts[0]!) && AFTER_BARE_COUNT.test(texts[1]!)
    const hasMetric = this.values.some(({ name }) => splitOfWord(name) || aboutName(name).isQuality)
    if (!isBare || !hasMetric || this.positions.some(({ use }) => use !== 'nothing')) return
    this.slots[0] = { name: '', use: 'step' }
    this.startsWithPosition = true
  }

  /** `[1/5] step 100` counts epochs first, and `(0/4) epoch 1 batch 50` names a rank. */
  private settleUnnamedStep(): void {
    const { unnamedStep } = this
    const isOtherCounter = (slot: Slot) =>
      slot !== unnamedStep && (slot.use === 'step' || slot.use === 'batch')
    if (unnamedStep && this.positions.some(isOtherCounter))
      unnamedStep.use = this.has('epoch') ? 'nothing' : 'epoch'
  }

  /** `iteration 3 step 40/100` counts passes over the data first. */
  private settleOuterStep(): void {
    const [outer, inner] = this.positions.filter(({ use }) => use === 'step')
    const isOuter = outer?.total === undefined && /^(?:iteration|round)$/i.test(outer?.name ?? '')
    if (isOuter && inner?.total !== undefined && !this.has('epoch')) outer!.use = 'epoch'
  }

  /** One name may come twice on a line, for two models. */
  private unusedKey(key: string): string {
    const uses = (this.usesOfKey.get(key) ?? 0) + 1
    this.usesOfKey.set(key, uses)
    return uses === 1 ? key : `${key} (${uses})`
  }

  private get countsBatches(): boolean {
    return this.positions.some(
      ({ use, total }) => use === 'batch' || (use === 'step' && total !== undefined),
    )
  }

  private has(use: Use): boolean {
    return this.positions.some((position) => position.use === use)
  }

  private noteCue(text: string): void {
    // A word inside a path or an identifier is not a cue.
    const words = text
      .split(/[\s|,;:()[\]'"*=#<>]+/)
      .map((word) => word.toLowerCase().replace(/^-+|[-.]+$/g, ''))
    this.cue = words.map(splitOfWord).findLast(Boolean) ?? this.cue
  }

  /** Marks so many numbers as pieces of something else, and returns that count. */
  private skip(number: number, count: number): number {
    for (const slot of this.slots.slice(number, number + count)) slot.isFragment = true
    return count
  }

  /** Returns how many numbers it used up. */
  private takeNumber(number: number, lead: Lead): number {
    const trail = this.texts[number + 1]!
    const isLast = number + 2 >= this.texts.length
    const isOutOf = /^\s*(?:\/|of)\s*$/.test(trail) || (lead.opensBracket && trail.trim() === '|')
    const hasTotal = !isLast && isOutOf
    this.noteCue(lead.context)

    const isPair = number === 0 && this.texts[0]!.trim() === '[' && /^,\s*$/.test(trail)
    if (isPair && this.texts[2]?.startsWith(']')) {
      this.addPosition('epoch', 0, false)
      this.addPosition('batch', 1, false)
      return 2
    }
    const isDate = trail === '/' && this.texts[number + 2] === '/'
    if (isDate && lead.name === '') return this.skip(number, 3)
    const meaning = this.meaningOf(number, lead, hasTotal)
    if (meaning) {
      this.noteCue(lead.name)
      const isList = lead.opensBracket && trail.startsWith(',')
      if (isList || /^(?:\p{L}|[-.]\d)/u.test(trail)) return this.skip(number, hasTotal ? 2 : 1)
      this.addPosition(meaning, number, hasTotal)
      if (meaning === 'step' && lead.name === '') this.unnamedStep = this.slots[number]
      return hasTotal ? 2 : 1
    }
    if (hasTotal) return this.takeFraction(number, lead)

    let end = number
    while (this.texts[end + 1] === ':' && end + 2 < this.texts.length) end++
    if (end > number) return this.skip(number, end - number + 1)
    return this.takeList(number, lead) || this.takeValue(number, lead)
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
    if (this.values.length > 0)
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
    const slot = this.slots[number]!
    slot.use = slotUseOf(meaning)
    slot.isFragment = slot.use === 'nothing'
    if (hasTotal) this.addTotal(number)
    // `acc 0.5, best 0.7 at epoch 3` names the epoch of the best value, not its own.
    const recent = this.texts.slice(Math.max(0, number - 1), number + 1).join(' ')
    const looksBack = this.values.length > 0 && isPositionUse(slot.use) && LOOKS_BACK.test(recent)
    if (this.remark !== 'none' || looksBack) {
      Object.assign(slot, { isRemark: true, looksBack })
      return
    }
    const isFirst = this.positions.length === 0 && this.values.length === 0
    if (isFirst && meaning !== 'ignored' && wordsOf(this.texts[number]!).length <= 3)
      this.startsWithPosition = true
    this.positions.push(slot)
  }

  private addTotal(number: number): void {
    this.slots[number]!.total = number + 1
    this.slots[number + 1]!.use = 'total'
  }

  /** `Accuracy: 9832/10000 (98%)` and `HellaSwag: 2500/10042 = 0.249` give their share. */
  private takeFraction(number: number, lead: Lead): number {
    const between = this.texts[number + 2]!
    const after = this.texts[number + 3]
    const givesShare =
      after !== undefined &&
      (/^\s*=\s*$/.test(between) || (/^\s*\($/.test(between) && after.startsWith('%')))
    if (givesShare && lead.isExplicit && lead.name !== '')
      return this.skip(number, 2) + this.takeValue(number + 2, lead)
    const names = pairedNames(lead.name)
    if (names) {
      this.texts[number + 1] = ''
      names.forEach((name, at) => this.takeValue(number + at, { ...lead, name }))
      return 2
    }
    if (lead.name !== '' && this.remark === 'none') this.task ??= { text: lead.name, number }
    this.addTotal(number)
    return 2
  }

  /** A short list is a series for each place, though the first of the learning rates will do. */
  private takeList(number: number, lead: Lead): number {
    const length = lead.opensBracket && lead.name !== '' ? lengthOfList(this.texts, number) : 0
    if (length < 2) return 0
    const key = keyOf({ ...lead, isExplicit: true })
    if (key !== null && LEARNING_RATE.test(key)) this.addValue(number, key, lead, null)
    else if (key === null || length > MAX_LIST) this.skip(number, length)
    else
      for (let place = 0; place < length; place++) {
        const isDoubtful = !aboutName(key).isQuality
        this.addValue(number + place, `${key}[${place}]`, lead, null, isDoubtful)
      }
    return length
  }

  private takeValue(number: number, lead: Lead): number {
    const after = this.texts[number + 1]!
    // In `loss 0.5 tok/s 4096` the rate names the next number.
    const namesNext =
      number + 1 < this.slots.length &&
      /^ \p{L}+\/\w+ $/u.test(after) &&
      aboutName(lead.name).hasRole &&
      !/\/|speed|through/i.test(lead.name)
    const { unit, trail } = namesNext ? { unit: null, trail: after } : readUnit(after)
    // What is glued to a number, as in `62/s/gpu`, is no part of the next name.
    this.texts[number + 1] = trail.replace(/^\/\S*/, '')
    const duration = this.lengthOfDuration(number, unit, trail)
    if (duration > 1) return this.skip(number, duration)
    if (lead.isOrdinal) {
      this.noteCue(lead.name)
      return 1
    }
    if (/^(?:[\p{L}_]|[-.]\d|-\p{L}|\/)/u.test(trail)) return this.skip(number, 1)

    const hasAverage = /^\s?\(\s*$/.test(trail) && /^\s*%?\)/.test(this.texts[number + 2] ?? '')
    const key =
      lead.name === '' ? nameFromTrail(unit, trail, number + 1 === this.slots.length) : keyOf(lead)
    const isAside = lead.opensBracket && !lead.isExplicit && !/^\)?\]/.test(trail)
    if (key === null || isAside) return hasAverage ? 2 : 1
    if (key !== lead.name) this.noteCue(lead.name)

    // An evaluation's result is the running average on its last line.
    const isEvaluating = isHeldOut(aboutName(key).split ?? this.inheritedSplit(key))
    const takesAverage = hasAverage && isEvaluating && unit === null && this.countsBatches
    const isDoubtful = lead.opensBracket && !lead.isExplicit && !aboutName(key).isQuality
    this.addValue(takesAverage ? number + 1 : number, key, lead, unit, isDoubtful)
    return hasAverage ? 2 : 1
  }

  /** How many numbers `1d 03h 20m` has. */
  private lengthOfDuration(number: number, unit: string | null, trail: string): number {
    if (!/^(?:d|h|m|mins?) ?$/.test((unit ?? '') + trail)) return 1
    let end = number + 1
    while (/^[hm] ?$/.test(this.texts[end + 1] ?? '') && end + 1 < this.slots.length) end++
    if (!/^ ?[hms]/.test(this.texts[end + 1] ?? '')) return 1
    this.texts[end + 1] = this.texts[end + 1]!.replace(/^ ?\w+/, '')
    return end - number + 1
  }

  private addValue(
    number: number,
    key: string,
    lead: Lead,
    unit: string | null,
    isDoubtful = false,
  ) {
    const own = aboutName(key).split
    const split = own ?? this.inheritedSplit(key)
    const slot: Slot = {
      name: this.unusedKey(own === null && isHeldOut(split) ? `${split}/${key}` : key),
      use: 'metric',
      unit: unit === null || unit === key ? undefined : unit,
      split: split ?? undefined,
      isExplicit: lead.isExplicit,
    }
    this.slots[number] = slot
    if (this.remark !== 'none' || isDoubtful) slot.isRemark = true
    else this.values.push(slot)
    if (own && !slot.isRemark) this.cue = own
  }

  /** After `train loss …, val loss …`, an accuracy belongs to validation but a learning rate does not. */
  private inheritedSplit(key: string): Split | null {
    const { values } = this
    const isEvaluation =
      isHeldOut(values[0]?.split ?? null) && !values.some(({ split }) => split === 'train')
    const isMixedLine = values.length > 0 && !isEvaluation
    if (LEARNING_RATE.test(key) || (isMixedLine && key.includes('/'))) return null
    return isMixedLine && isHeldOut(this.cue) && !aboutName(key).isQuality ? null : this.cue
  }
}

/** `texts` are the pieces of the line between its numbers. */
export const shapeOf = (texts: string[]): Shape => new ShapeBuilder(texts).build()
