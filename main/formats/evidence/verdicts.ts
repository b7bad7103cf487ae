// What the evidence, or the user, says about kinds of line where that differs from their words.
import type { Correction } from '@shared/reading'
import type { DateVerdict } from './date-order'
import { idOf, type Slot, type Template, type Use } from './template'

/** What the steps are that a log prints as `12K`. */
export interface Rounding {
  spacing: number
  firstStep: number
}

export interface SlotVerdict {
  rounded?: Rounding
  use: Use
  name?: string
  why: string
  isUsers?: boolean
}

export interface Verdict {
  /** A `heading` only gives the position of the lines after it. Unset, the words decide. */
  line?: 'curve' | 'heading' | 'noise'
  why?: string
  slots: Record<number, SlotVerdict>
  /** Added to its keys, to tell them from those of lines that differ only in these words. */
  label?: string
}

export interface Findings {
  kinds: Map<string, Verdict>
  /** The names that open a counted kind of line, so that its rare variants are counted too. */
  counters: Map<string, Use>
  dates: DateVerdict
  /** Then `1,204` is not a thousand and more. */
  hasDecimalComma: boolean
}

function corrected(verdict: Verdict | undefined, template: Template, corrections: Correction[]) {
  const slots = { ...verdict?.slots }
  const step = corrections.find(({ use }) => use === 'step')
  // A line has one step, so whatever else counted gives way. An epoch may stand beside it.
  if (step)
    template.slots.forEach((slot, at) => {
      if (/step|batch/i.test(slots[at]?.use ?? slot.use))
        slots[at] = { use: 'nothing', why: 'you chose another number as the step' }
    })
  for (const { slot, use, name } of corrections)
    slots[slot] = { use, name, why: 'your correction', isUsers: true }
  if (!step) return { ...verdict, slots }
  const hasMetric = template.slots.some((slot, at) => (slots[at] ?? slot).use === 'metric')
  const line = hasMetric ? 'curve' : 'heading'
  return { ...verdict, slots, line, why: 'you chose its step' } satisfies Verdict
}

export class Verdicts {
  /** Equal for two sets of verdicts that read the same text the same way. */
  readonly signature: string

  /** Of the corrections, only those for the `seenKinds` can have changed what was read so far. */
  constructor(
    private readonly findings: Findings,
    private readonly corrections: Correction[],
    seenKinds: { has(id: string): boolean },
  ) {
    const used = corrections.filter(({ kind }) => seenKinds.has(kind))
    const decisive = [
      [...findings.kinds],
      [...findings.counters],
      findings.dates.order,
      findings.hasDecimalComma,
      used,
    ]
    this.signature = idOf(JSON.stringify(decisive, (key, value) => (key === 'why' ? 0 : value)))
  }

  get dates(): DateVerdict {
    return this.findings.dates
  }

  get hasDecimalComma(): boolean {
    return this.findings.hasDecimalComma
  }

  /** Undefined where the words stand. */
  of(template: Template): Verdict | undefined {
    const verdict = this.findings.kinds.get(template.id) ?? this.inherited(template)
    const own = this.corrections.filter(({ kind }) => kind === template.id)
    return own.length > 0 ? corrected(verdict, template, own) : verdict
  }

  private inherited({ slots: [first], source }: Template): Verdict | undefined {
    const use = first && source === 'line' && this.findings.counters.get(first.name)
    if (!use) return undefined
    const why = 'it counts other lines that open with this word'
    return { slots: { 0: { use, why } } }
  }
}

/** The slots as they are read. Remarks count only where a verdict says so. */
export function slotsUnder({ slots }: Template, verdict: Verdict | undefined): Slot[] {
  return slots.map((slot, at) => {
    const own = verdict?.slots[at]
    const use = own?.use ?? (slot.isRemark ? 'nothing' : slot.use)
    const label = use === 'metric' && verdict?.label && !own?.name ? ` (${verdict.label})` : ''
    // Slots of one shape keep the loop over a line's numbers fast.
    const { total, unit, split, isExplicit } = slot
    return {
      name: (own?.name ?? slot.name) + label,
      use,
      total,
      unit,
      split,
      isExplicit,
      isTaught: false,
    }
  })
}
