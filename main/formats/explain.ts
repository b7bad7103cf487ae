// Reads a kept log once more, to say what each number of each kind of line was taken for, and why.
import type { SeriesSummary } from '@shared/model'
import {
  CLUTTER_WORDS,
  type ExplainedKind,
  type ExplainedNumber,
  type TakenFor,
} from '@shared/reading'
import { redactAndCut } from '../model/secrets/redaction'
import { NO_READER } from '../model/stream'
import { classify } from './evidence/classify'
import { Evidence } from './evidence/evidence'
import type { ReadLine } from './evidence/read-line'
import { isPositionUse, type Slot } from './evidence/template'
import type { Format } from './format'
import { aboutName } from './placement/field-names'
import type { LineOutcome, ReadContext } from './read-context'
import { StreamReader } from './stream-reader'

export interface ReadText {
  format: Format
  evidence: string | null
  context: ReadContext
  /** What the run has made of it. */
  run: { series: SeriesSummary[]; results: object; settings: object }
}

export interface SeenKind {
  first: ReadLine
  last: ReadLine
  offset: number
  lastOffset: number
  /** How many lines were read before its last. */
  lastOrder: number
  count: number
  outcome: LineOutcome
}

const MAX_SEEN_KINDS = 20_000
const MAX_TEMPLATE_LENGTH = 1000
const OUTCOMES: LineOutcome[] = ['unread', 'result', 'placed']

/** Each stretch of the text is read as if it were a log of its own, under the whole log's verdicts. */
export function kindsIn(log: ReadText, stretches: { bytes: Buffer; offset: number }[]): SeenKind[] {
  const seen = new Map<string, SeenKind>()
  let lines = 0
  function onLine(line: ReadLine, offset: number, outcome: LineOutcome) {
    const kind = seen.get(line.template.id)
    const latest = { last: line, lastOffset: offset, lastOrder: lines++ }
    if (kind) {
      Object.assign(kind, latest, { count: kind.count + 1 })
      if (OUTCOMES.indexOf(outcome) > OUTCOMES.indexOf(kind.outcome)) kind.outcome = outcome
    } else if (seen.size < MAX_SEEN_KINDS && line.values.length > 0) {
      seen.set(line.template.id, { ...latest, first: line, offset, count: 1, outcome })
    }
  }
  for (const { bytes, offset } of stretches) {
    const reader = new StreamReader(log.format, { ...NO_READER, evidence: log.evidence }, Infinity)
    reader.read(bytes, offset, { ...log.context, onLine })
  }
  return [...seen.values()]
}

function seriesOf({ run }: ReadText, { name }: Slot): SeriesSummary | undefined {
  const withoutAdditions = (key: string) => key.replace(/^(?:eval|test)\/| \([^()]*\)$/g, '')
  return (
    run.series.find(({ key }) => key === name) ??
    run.series.find(({ key }) => withoutAdditions(key) === withoutAdditions(name))
  )
}

function whyUnread(slot: Slot, { first, count }: SeenKind, doubt: string | undefined): string {
  if (first.verdict?.line === 'noise') return first.verdict.why!
  if (slot.isFragment) return 'it is bookkeeping, or a piece of a time, a name or a long list'
  if (slot.use === 'nothing' && !slot.isRemark) return 'no short name stands beside it'
  if (doubt) return doubt
  if (slot.isRemark) return 'it stands in a remark'
  return count < 3 ? 'too few such lines to tell' : 'nothing shows that it is about the training'
}

function meaningOf(log: ReadText, kind: SeenKind, at: number): [TakenFor, why: string] | null {
  const { slots, verdict, record, values, taught } = kind.first
  const slot = slots[at]!
  const { use, name } = slot
  const isPlaced = kind.outcome === 'placed' || taught.includes(name)
  if (use === 'metric' && kind.outcome === 'result')
    return ['result', 'it closes the run, or names its best value']
  if (!isPlaced)
    return use === 'metric' && Object.hasOwn(log.run.settings, name)
      ? ['setting', 'it comes before the training']
      : null
  if (isPositionUse(use))
    return [
      use === 'epoch' ? 'epoch' : 'step',
      name ? 'its name says so' : 'it stands where counters do',
    ]
  if (use === 'total') {
    const counted = slots.find(({ total }) => total === at)!
    return isPositionUse(counted.use) ? ['total', 'it follows the count'] : null
  }
  if (use === 'rank' || use === 'label') return [use, 'its name says so']
  if (use !== 'metric') return null

  const series = seriesOf(log, slot)
  if (!series && Object.keys(log.run.results).some((key) => key.endsWith(name)))
    return ['result', 'it came only once']
  if (!series) return record.counter?.value === values[at] ? ['step', 'nothing else counts'] : null
  if (series.hiddenAs) return ['metric', `hidden, since ${CLUTTER_WORDS[series.hiddenAs]}`]
  const { isQuality, hasRole } = aboutName(name)
  const byWords =
    isQuality || hasRole ? 'its name says so' : 'it is named, on a line about the training'
  return ['metric', verdict?.why ?? byWords]
}

export function explainKinds(log: ReadText, kinds: SeenKind[]): ExplainedKind[] {
  const { doubts } = classify(new Evidence(log.format.version, log.evidence))
  return kinds.map((kind) => {
    const { template, slots, verdict, values } = kind.first
    const numbers = slots.map((slot, at): ExplainedNumber => {
      const own = verdict?.slots[at]
      const [takenFor, why] = meaningOf(log, kind, at) ?? [
        'nothing',
        whyUnread(template.slots[at]!, kind, doubts.get(template.id)),
      ]
      const isHidden = why.startsWith('hidden')
      return {
        name: slot.name,
        example: String(values[at]),
        takenFor,
        why: own && !isHidden ? own.why : why,
        isWhole: [values[at], kind.last.values[at]].every(Number.isInteger),
        isHidden,
        isCorrected: own?.isUsers ?? false,
      }
    })
    return {
      id: template.id,
      template: redactAndCut(template.text.trim(), MAX_TEMPLATE_LENGTH),
      count: kind.count,
      offset: kind.offset,
      isRead: numbers.some(({ takenFor }) => takenFor !== 'nothing' && takenFor !== 'setting'),
      numbers,
    }
  })
}
