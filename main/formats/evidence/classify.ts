// Decides about each kind of line from all that the stream has shown. A pure function of the evidence.
import { aboutName } from '../placement/field-names'
import { isHeldOut } from '../placement/record'
import {
  gapsHolding,
  metricsOf,
  positionsOf,
  sampleOf,
  varies,
  type Column,
  type Sample,
} from './columns'
import { findCounters, findRounding } from './counters'
import { chooseDateOrder } from './date-order'
import type { Evidence } from './evidence'
import { findLabels, findNumberedLabel } from './labels'
import { isPositionUse } from './template'
import type { Findings, SlotVerdict, Verdict } from './verdicts'
import { isDuration, isMeasurement, weigh } from './weights'

const MAX_HEADING_WORDS = 4
/** One line may round a value that another prints in full. */
const SAME_VALUE = 1e-3

const showsQuality = (sample: Sample) =>
  metricsOf(sample).some(({ slot }) => !slot.isRemark && aboutName(slot.name).isQuality)

/** Finer than whole epochs. */
const countersOf = (sample: Sample) =>
  positionsOf(sample).filter(({ slot, isWhole }) => slot.use !== 'epoch' || !isWhole)

const isBare = (sample: Sample) => !metricsOf(sample).some(isMeasurement)

function repeatsValuesOf(sample: Sample, other: Sample): boolean {
  const until = other.rows.at(-1)!.offset
  const shared = sample.rows.filter(({ offset }) => offset <= until).length || 1
  const repeats = ({ values }: Column, source: Column) =>
    values
      .slice(0, shared)
      .every((value) =>
        source.values.some((one) => Math.abs(one - value) <= SAME_VALUE * Math.abs(one)),
      )
  const own = metricsOf(sample).filter(isMeasurement)
  return (
    own.length > 0 && own.every((column) => metricsOf(other).some((one) => repeats(column, one)))
  )
}

class Classifier {
  readonly verdicts = new Map<Sample, Verdict>()
  /** Why a kind of line was not made a curve. */
  readonly doubts = new Map<string, string>()
  /** The kinds that show the training: by their words, or by a counter that was found. */
  private readonly training: Sample[]
  private readonly counted: Sample[]
  private readonly byEpoch: Sample[]

  constructor(private readonly samples: Sample[]) {
    this.training = samples.filter((one) => one.template.isFamiliar && showsQuality(one))
    const placing = samples.filter(
      (one) => one.template.isFamiliar || (one.template.startsWithPosition && isBare(one)),
    )
    this.counted = placing.filter((one) => countersOf(one).some(({ rises }) => rises > 0))
    this.byEpoch = placing.filter((one) => positionsOf(one).some(({ rises }) => rises > 0))
  }

  classify(): void {
    // The most frequent kinds go first, since each that is found to count speaks for the rest.
    const samples = this.samples.toSorted((a, b) => b.rows.length - a.rows.length)
    for (const sample of samples) this.dismissStrayCounter(sample)
    const open = () => samples.filter((one) => !this.verdicts.has(one))
    for (const sample of open()) if (!isBare(sample)) this.judgeCounted(sample)
    for (const sample of open()) if (isBare(sample)) this.judgeHeading(sample)
    for (const sample of open()) this.judgeLoose(sample)
    for (const sample of samples) {
      this.findRunningCounter(sample)
      this.keepPluralAsMetric(sample)
      this.findSpacing(sample)
    }
    this.label()
  }

  /** An evaluation or a sentence may count in the words of the training's own counter. */
  private dismissStrayCounter(sample: Sample): void {
    const [counter, ...others] = positionsOf(sample)
    const leader = this.counted.find(
      (one) => one !== sample && showsQuality(one) && countersOf(one).every(({ falls }) => !falls),
    )
    const finest = others.find(({ slot }) => slot.use !== 'epoch') ?? counter
    if (!finest || finest.slot.use === 'epoch') return
    if (metricsOf(sample).some(({ slot }) => isHeldOut(slot.split ?? null))) return
    const isSentence = sample.template.wordCount > 3 * sample.columns.length
    const hasRole = metricsOf(sample).some(({ slot }) => aboutName(slot.name).hasRole)
    const isErratic = finest.rises <= 2 * finest.falls && others.length === 0 && !hasRole
    const isStray = isBare(sample)
      ? leader &&
        finest.falls > 0 &&
        countersOf(leader)[0]!.values.at(-1)! > Math.max(...finest.values)
      : isSentence && sample.rows.length >= 4 && isErratic
    if (isStray)
      this.verdicts.set(sample, { line: 'noise', why: 'it counts something else', slots: {} })
  }

  private judgeCounted(sample: Sample): void {
    // An epoch in a remark may be that of the best value, unless it moves on with each line.
    const named = sample.columns.filter(
      ({ slot, stays }) =>
        isPositionUse(slot.use) && !slot.looksBack && (!slot.isRemark || stays === 0),
    )
    const isNamed = named.length > 0
    if (
      sample.template.isFamiliar &&
      (positionsOf(sample).length > 0 || (isNamed && this.byEpoch.length > 0))
    )
      return
    const found = isNamed || !this.lacksCounter(sample) ? {} : findCounters(sample)
    const counter = sample.columns
      .filter((column) => column.at in found || named.includes(column))
      .sort((a, b) => b.rises - a.rises)[0]
    if (!counter || !this.promote(sample, counter, found)) return
    this.training.push(sample)
    if (found[counter.at]?.use !== 'epoch' && counter.slot.use !== 'epoch')
      this.counted.push(sample)
    this.byEpoch.push(sample)
  }

  /** `=== Runde 7 ===` above lines that have no position of their own. */
  private judgeHeading(sample: Sample): void {
    const { template, rows } = sample
    const named = positionsOf(sample)
    const isTakenAnyway = template.startsWithPosition && named.some(({ slot }) => slot.total)
    const others = named.length > 0 ? this.byEpoch.filter((one) => one !== sample) : this.byEpoch
    if (others.length > 0 || isTakenAnyway || template.source !== 'line') return
    if (named.length === 0 && template.wordCount > MAX_HEADING_WORDS) return
    const slots = named.length > 0 ? {} : findCounters(sample)
    const [counter] = [...named, ...sample.columns.filter(({ at }) => at in slots)]
    const counts = named.length > 0 ? counter!.rises > 0 : counter?.isRegular && counter.slot.name
    const heads = (other: Sample) =>
      !isBare(other) &&
      other.rows[1]!.offset > rows[0]!.offset &&
      gapsHolding(sample, other) >= Math.min(2, rows.length - 1)
    if (!counts || !this.samples.some(heads)) return
    const why = 'its counter rises, and numbers follow it each time'
    this.verdicts.set(sample, { line: 'heading', why, slots })
    this.counted.push(sample)
    this.byEpoch.push(sample)
  }

  /** `Epoch 3 [4100/20000]` looks like a place in the epoch, unless it goes on into the next. */
  private findRunningCounter(sample: Sample): void {
    const [epoch, batch] = ['epoch', 'batch'].map((use) =>
      positionsOf(sample).find(({ slot }) => slot.use === use),
    )
    if (!epoch || !batch || epoch.falls + batch.falls + batch.stays > 0) return
    if (epoch.rises < (batch.isRegular ? 1 : 2) || positionsOf(sample).length > 2) return
    const why = 'it runs on from one epoch into the next'
    this.amended(sample).slots[batch.at] = { use: 'globalStep', why }
  }

  /** `steps: 200` beside a loss is the position if it rises, and otherwise the length of something. */
  private keepPluralAsMetric(sample: Sample): void {
    if (positionsOf(sample).length > 0) return
    const followsCounter = this.counted.some(
      (other) => other !== sample && showsQuality(other) && gapsHolding(sample, other) >= 2,
    )
    for (const { at, slot, rises, falls, stays } of metricsOf(sample)) {
      const isErratic = falls > 0 ? rises <= 2 * falls : rises === 0 && stays >= 2
      const why = isErratic ? 'it does not rise as a step would' : 'another line gives the step'
      if (aboutName(slot.name).fallback && (isErratic || followsCounter))
        this.amended(sample).slots[at] = { use: 'metric', why }
    }
  }

  private findSpacing(sample: Sample): void {
    for (const column of countersOf(sample)) {
      const rounded = findRounding(column)
      const why = 'it is rounded, and the lines are evenly spaced'
      if (rounded) this.amended(sample).slots[column.at] = { use: column.slot.use, rounded, why }
    }
  }

  private amended(sample: Sample): Verdict {
    if (!this.verdicts.has(sample)) this.verdicts.set(sample, { slots: {} })
    return this.verdicts.get(sample)!
  }

  private judgeLoose(sample: Sample): void {
    // Where no training came before it, even a familiar score is first taken for a setting.
    const isLoss = metricsOf(sample).some(({ slot }) => /loss/i.test(slot.name))
    const isTakenAnyway =
      sample.template.isFamiliar && (isLoss || sample.rows[0]!.tick > 0 || this.byEpoch.length > 0)
    if (positionsOf(sample).length === 0 && !isTakenAnyway) this.promote(sample, undefined, {})
  }

  /** Whether the stream has no counter yet, or only epochs of which this kind has several lines each. */
  private lacksCounter(sample: Sample): boolean {
    const name = sample.columns[0]!.slot.name
    const sharesName = (other: Sample) =>
      this.verdicts.get(other)?.slots[0] !== undefined && other.columns[0]!.slot.name === name
    if (this.counted.length > 0) return this.counted.some(sharesName)
    const gaps = sample.rows.length - 1
    return this.byEpoch.every((other) => gapsHolding(sample, other) <= gaps / 2)
  }

  private promote(sample: Sample, counter: Column | undefined, found: Verdict['slots']): boolean {
    const { rows, template } = sample
    const rivals = this.training.filter((other) => other !== sample)
    const ticks = new Set(rows.map(({ tick }) => tick)).size
    const others = [...rivals, ...this.byEpoch.filter((other) => other !== sample)]
    // A familiar line is a tick itself, and one that is denser than the training has it in its midst.
    const isPeriodic =
      (!template.isFamiliar && ticks > rows.length / 2) ||
      others.some((other) => gapsHolding(sample, other) >= (counter ? 1 : 2))
    const { isCurve, why } = weigh(sample, {
      counter,
      isPeriodic,
      hasRivals: rivals.length > 0 && !(counter?.isRegular && rows.length > rivals[0]!.rows.length),
      isRepetition: rivals.some((other) => repeatsValuesOf(sample, other)),
    })
    if (!isCurve) {
      this.doubts.set(template.id, why)
      return false
    }
    const slots: Record<number, SlotVerdict> = { ...found }
    for (const column of sample.columns) {
      const { at, slot } = column
      if (at in found) continue
      if (slot.isRemark && (isMeasurement(column) || column === counter))
        slots[at] = { use: slot.use, why: 'it changes from line to line' }
      else if (!counter && slot.use === 'metric' && column.isWhole && !isMeasurement(column))
        slots[at] = { use: 'nothing', why: varies(column) ? 'a count' : 'it never changes' }
    }
    this.verdicts.set(sample, { line: 'curve', why, slots })
    return true
  }

  private label(): void {
    const curves = this.samples.filter(
      (one) => (this.verdicts.get(one)?.line ?? (one.template.isFamiliar && 'curve')) === 'curve',
    )
    const positionsIn = (sample: Sample) =>
      sample.columns.filter(({ at, slot }) =>
        isPositionUse((this.verdicts.get(sample)?.slots[at] ?? slot).use),
      )
    const labels = findLabels(curves, positionsIn)
    for (const sample of curves) {
      const label = labels.get(sample.template.id)
      if (label) this.amended(sample).label = label
      // How long each of many tasks took would crowd out their scores.
      for (const { at } of label && showsQuality(sample)
        ? metricsOf(sample).filter(isDuration)
        : [])
        this.amended(sample).slots[at] = { use: 'nothing', why: 'the time of one of several tasks' }
      const numbered = findNumberedLabel(sample)
      const why = 'it goes round while the position stands still'
      if (numbered) this.amended(sample).slots[numbered.at] = { use: 'label', why }
    }
  }
}

export function classify(evidence: Evidence): Findings & { doubts: Map<string, string> } {
  const samples = [...evidence.kinds.values()].flatMap(({ template, rows }) =>
    template && template.source !== 'part' ? [sampleOf(template, rows)] : [],
  )
  const classifier = new Classifier(samples)
  classifier.classify()

  const findings: Findings = {
    kinds: new Map(),
    counters: new Map(),
    dates: chooseDateOrder(evidence.dates),
    hasDecimalComma: evidence.hasDecimalComma,
  }
  for (const sample of samples) {
    const { template } = sample
    const verdict = classifier.verdicts.get(sample)
    if (!verdict) continue
    findings.kinds.set(template.id, verdict)
    const opening = verdict.slots[0]?.use
    const { name } = template.slots[0]!
    if (opening && isPositionUse(opening) && name !== '') findings.counters.set(name, opening)
  }
  return { ...findings, doubts: classifier.doubts }
}
