// Makes a record of each line as the verdict on its kind says, and gathers the evidence for the next.
import { parseNumber } from '@shared/patterns'
import { splitOf } from '../../model/roles'
import type { Plan, ReadLine } from '../evidence/read-line'
import { isPositionUse, type Slot, type Template } from '../evidence/template'
import { slotsUnder, type Rounding } from '../evidence/verdicts'
import { aboutName } from '../placement/field-names'
import { emptyRecord, splitOfReadings, type Reading } from '../placement/record'
import type { Recorder } from '../placement/recorder'
import {
  placeCount,
  promotePlurals,
  recordOfNumbers,
  type FieldNumbers,
} from '../structured/fields'
import { templateOfFields } from './field-templates'
import { findNumbers, hasDecimalComma, magnitudeOf, parseScaled, type LineNumbers } from './numbers'
import { emptyRoundedStepState, exactStep } from './rounded-steps'
import type { Shape } from './shape'

export const emptyLineKindState = () => ({
  /** Counts the lines that are about training by their words, and the frames of bars. */
  ticks: 0,
  rounded: emptyRoundedStepState(),
})

export interface TextLine extends ReadLine {
  shape: Shape
}

interface KnownPlan extends Plan {
  hasLabel: boolean
  /** It has a number with a name such as `steps`, about which no verdict has spoken. */
  promotesPlurals: boolean
}

interface Place {
  offset: number
  rank: number | null
}

const labelOf = (slots: Slot[], values: number[]) =>
  slots.map(({ use, name }, at) => (use === 'label' ? ` (${name} ${values[at]})` : '')).join('')

export class LineKinds {
  private readonly plans = new WeakMap<Template, KnownPlan>()
  private readonly parts = new WeakMap<Template, Template>()

  constructor(
    private readonly state: ReturnType<typeof emptyLineKindState>,
    private readonly recorder: Recorder,
  ) {}

  /** A frame of a bar shows that work goes on. */
  tick(): void {
    this.state.ticks++
  }

  /** For the description or the postfix of a bar. */
  ofPart(text: string, offset: number): TextLine | null {
    const found = findNumbers(text)
    if (!found) return null
    const { template } = found.shape
    if (!this.parts.has(template))
      this.parts.set(template, { ...template, source: 'part', isFamiliar: false })
    return this.ofNumbers(found, this.parts.get(template)!, { offset, rank: null })
  }

  ofNumbers({ shape, printed }: LineNumbers, template: Template, place: Place): TextLine {
    const { verdict, slots, taught, hasLabel, promotesPlurals } = this.planOf(template)
    const values: number[] = []
    for (let at = 1; at <= slots.length; at++) values.push(parseScaled(printed[at]!))
    this.note(template, values, place)
    if (printed[0]!.includes(',')) this.settleCommas(template, slots, printed, values)

    const record = emptyRecord()
    const label = hasLabel ? labelOf(slots, values) : ''
    for (let at = 0; at < slots.length; at++) {
      const slot = slots[at]!
      if (slot.use === 'metric')
        record.readings.push(readingOf(slot, label, values[at]!, printed[at + 1]!))
      else if (isPositionUse(slot.use) || slot.use === 'rank') {
        const total = slot.total === undefined ? null : values[slot.total]!
        placeCount(
          record,
          slot.use,
          this.countOf(slot, values[at]!, printed[at + 1]!, verdict?.slots[at]?.rounded),
          total,
        )
        if (slot.use === 'step' || slot.use === 'globalStep') record.stepName ??= slot.name
      }
    }
    record.split = record.readings.length > 0 ? splitOfReadings(record.readings) : shape.cue
    if (promotesPlurals) promotePlurals(record)
    return { template, verdict, slots, taught, record, values, shape }
  }

  /** For a dict, or a row of a table or of a box. */
  ofFields(found: FieldNumbers, place: Place, source: Template['source'] = 'fields'): ReadLine {
    const { template, verdict, slots, taught, hasLabel, promotesPlurals } = this.planOf(
      templateOfFields(found, source),
    )
    const values = found.numbers.map(({ value }) => value)
    if (values.length > 0) this.note(template, values, place)
    const label = hasLabel ? labelOf(slots, values) : ''
    const numbers = verdict
      ? found.numbers.map((number, at) => {
          const { use, name, isTaught } = slots[at]!
          return { ...number, use, isTaught, name: use === 'metric' ? name + label : name }
        })
      : found.numbers
    const record = recordOfNumbers({ numbers, split: found.split }, promotesPlurals)
    return { template, verdict, slots, taught, record, values }
  }

  private planOf(template: Template): KnownPlan {
    let plan = this.plans.get(template)
    if (plan) return plan
    const verdict = this.recorder.verdicts.of(template)
    const slots = slotsUnder(template, verdict)
    const taught = slots.filter(({ use }, at) => use === 'metric' && verdict?.slots[at]?.isUsers)
    // A number that had no name has no split either, and takes the one of its line.
    const lineSplit = slots.find((slot) => slot.use === 'metric' && !taught.includes(slot))?.split
    for (const slot of taught) {
      slot.isTaught = true
      slot.split = splitOf(slot.name) ?? slot.split ?? lineSplit
    }
    const hasLabel = slots.some(({ use }) => use === 'label')
    const isPlural = ({ name, use }: Slot) => use === 'metric' && aboutName(name).fallback !== null
    const promotesPlurals =
      slots.some(isPlural) &&
      !slots.some(({ name }, at) => verdict?.slots[at] && aboutName(name).fallback)
    plan = {
      template,
      verdict,
      slots,
      taught: taught.map(({ name }) => name),
      hasLabel,
      promotesPlurals,
    }
    this.plans.set(template, plan)
    return plan
  }

  /** A loss or a score that can only have a decimal comma shows that the log's other values have too. */
  private settleCommas(
    template: Template,
    slots: Slot[],
    printed: string[],
    values: number[],
  ): void {
    const { evidence, verdicts } = this.recorder
    slots.forEach(({ use }, at) => {
      const text = printed[at + 1]!
      if (!text.includes(',')) return
      if (aboutName(template.slots[at]!.name).isQuality && hasDecimalComma(text))
        evidence?.noteDecimalComma()
      if (use === 'metric' && verdicts.hasDecimalComma && /^-?\d+,\d+$/.test(text))
        values[at] = Number(text.replace(',', '.'))
    })
  }

  private note(template: Template, values: number[], { rank, offset }: Place): void {
    const { state } = this
    this.recorder.evidence?.noteLine(template, values, rank, offset, state.ticks)
    if (template.isFamiliar || template.startsWithPosition) state.ticks++
  }

  private countOf({ use }: Slot, value: number, printed: string, rounded?: Rounding): number {
    if (use !== 'step' && use !== 'globalStep') return value
    return exactStep(this.state.rounded, value, printed, {
      settings: this.recorder.digest.settings,
      rounded,
    })
  }
}

/** `mem 512M` is in megabytes, and `tokens 512M` in millions. */
function readingOf(
  { name, unit, split, isTaught }: Slot,
  label: string,
  value: number,
  printed: string,
): Reading {
  const magnitude = magnitudeOf(printed)
  const isSize = magnitude !== null && /mem/i.test(name)
  return {
    key: name + label,
    value: isSize ? parseNumber(printed.slice(0, -1)) : value,
    unit: isSize ? printed.at(-1)! : (unit ?? null),
    split: split ?? null,
    isTaught,
  }
}
