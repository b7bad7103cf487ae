// Sorts a log's records into curves, headings, results and noise: by the verdict on their kind of
// line, or else by their words and by what stands before them.
import type { ReadLine } from '../evidence/read-line'
import { aboutName, isLengthKey } from '../placement/field-names'
import {
  hasPosition,
  isHeldOut,
  type MetricRecord,
  type Origin,
  type Reading,
} from '../placement/record'
import type { OpenSeries } from '../placement/open-series'
import type { RecordPlacer } from '../placement/record-placer'
import { applyHeading, headingIn, type Heading } from './heading'
import { isTerse, isWordy } from './first-sight'
import type { TextLine } from './line-kinds'

export interface SorterState {
  /** Before training, `epoch: 30` may be a setting. It counts once a metric follows it. */
  possibleHeader: MetricRecord | null
  /** The lines since the last header have all held named numbers. */
  isInBlock: boolean
  heading: Heading | null
  /** The last line announced the best round, which the next line repeats. */
  expectsBest: boolean
}

export const emptySorterState = (): SorterState => ({
  possibleHeader: null,
  isInBlock: false,
  heading: null,
  expectsBest: false,
})

const MAX_HEADER_WORDS = 4
const ENDS_IN_METRIC = /(?:loss|acc|accuracy|reward|bpb)\W*(?:\(\w+\))?$/i
const SETTING = /^\W*[a-z_ ]+["']?\s*[:=]/
const ANNOUNCES_BEST = /\bbest (?:iteration|round|epoch)(?: is)?:\s*$/i

const hasQuality = (record: MetricRecord) =>
  record.readings.some(({ key }) => aboutName(key).isQuality)
const hasRole = (record: MetricRecord) => record.readings.some(({ key }) => aboutName(key).hasRole)
const hasTotal = ({ counter, epoch }: MetricRecord) =>
  (counter?.total ?? epoch?.total ?? null) !== null
const isPlainLoss = ({ key }: Reading) =>
  /^loss$/i.test(key) || (/^\w+[ _/]loss$/i.test(key) && aboutName(key).split !== null)

function isAboutMemory(record: MetricRecord, isExplicit: boolean): boolean {
  const keys = record.readings.map(({ key }) => key)
  const saysSo = isExplicit || keys.some((key) => /mem/i.test(key))
  return saysSo && keys.some((key) => aboutName(key).isMemory) && !hasQuality(record)
}

export class Sorter {
  constructor(
    private readonly state: SorterState,
    private readonly placer: RecordPlacer,
  ) {}

  /** Takes a line of named numbers, and returns whether it was about training. */
  takeLine(line: TextLine, origin: Origin, text: string): boolean {
    const { record, shape, template, slots, verdict } = line
    if (verdict?.line === 'noise') return false
    if (record.readings.length === 0) return this.takeBareCounts(line, origin, text)
    if (verdict?.line) return this.takeProven(record, origin)
    if (shape.isConfigDump) return false
    const looksBack = shape.mentionsBest && this.isOfEarlierEpoch(record)
    const { completion } = this.placer.recorder.digest
    const statesEnd = completion?.offset === origin.offset && !template.startsWithPosition
    if (template.isClosing || statesEnd || looksBack || this.state.expectsBest)
      return this.takeResults(record)
    if (hasPosition(record)) {
      const opensWithIt = template.startsWithPosition || !!verdict?.slots[0]
      const isAboutTraining =
        template.isFamiliar ||
        hasQuality(record) ||
        (opensWithIt && (isTerse(slots, template.wordCount) || hasRole(record)))
      return isAboutTraining && this.takePlaced(record, origin)
    }
    if (isWordy(template.wordCount, record.readings.length)) return false
    const isExplicit = slots.some((slot) => slot.use === 'metric' && slot.isExplicit)
    const isPlain = isTerse(slots, template.wordCount - 2) || hasRole(record)
    if (completion && !isPlain && !hasQuality(record)) return false
    return this.takeLoose(record, origin, isExplicit, /^\s/.test(text))
  }

  /** Takes a dict or a table row, and returns whether it was about training. */
  takeFields(
    { record, verdict }: Pick<ReadLine, 'record' | 'verdict'>,
    origin: Origin,
    textCount: number,
  ): boolean {
    if (verdict?.line === 'noise') return false
    if (verdict?.line) return this.takeProven(record, origin)
    if (record.readings.length === 0) return false
    const looksLikeConfig =
      !this.placer.state.hasBegun &&
      textCount > 3 &&
      !(record.globalStep?.value && hasQuality(record)) &&
      !record.readings.some(({ key }) => ENDS_IN_METRIC.test(key))
    if (looksLikeConfig) return false
    if (!hasPosition(record)) return this.takeLoose(record, origin, true, false)
    const isCounted = record.globalStep !== null || record.counter?.kind === 'step'
    const isAboutTraining =
      this.placer.state.hasBegun ||
      hasQuality(record) ||
      isCounted ||
      (record.epoch?.value ?? 2) <= 1
    return isAboutTraining && this.takePlaced(record, origin)
  }

  takeResults(record: MetricRecord): boolean {
    this.state.expectsBest = false
    if (!this.placer.state.hasBegun && !hasQuality(record)) return false
    for (const { key, value } of record.readings)
      if (!isLengthKey(key)) this.placer.recorder.result(key, value)
    return true
  }

  /** A line that is none of the above ends a block, and may head the next. A field stays under its heading. */
  takeOther(text: string, isField: boolean): void {
    const { state } = this
    const { hasBegun } = this.placer.state
    state.isInBlock = false
    state.possibleHeader = null
    state.expectsBest = hasBegun && ANNOUNCES_BEST.test(text.slice(-40))
    if (!state.heading?.isCounted && !(isField && state.heading))
      state.heading = hasBegun ? headingIn(text) : null
  }

  /** Training goes on, so a header just before it was one. */
  noteTraining(origin: Origin): void {
    const { state } = this
    const header = state.possibleHeader
    if (header?.epoch && header.epoch.value <= 1) this.placer.place(header, origin)
    state.possibleHeader = state.heading = null
    state.isInBlock = state.expectsBest = false
  }

  /** The evidence has shown its kind to be a curve, whatever its words say. */
  private takeProven(record: MetricRecord, origin: Origin): true {
    const { state, placer } = this
    if (hasPosition(record)) return this.takePlaced(record, origin)
    if (state.heading && !applyHeading(state.heading, record)) state.heading = null
    this.confirmHeader(origin)
    placer.place(record, origin)
    return true
  }

  private confirmHeader(origin: Origin): void {
    const { state } = this
    if (!state.possibleHeader) return
    this.placer.place(state.possibleHeader, origin)
    Object.assign(state, { possibleHeader: null, isInBlock: true })
  }

  private takeBareCounts(line: TextLine, origin: Origin, text: string): boolean {
    const { record, shape, template, values, verdict } = line
    const { state, placer } = this
    const { task } = shape
    if (task && placer.state.hasBegun && /^\w+ing\b/.test(task.text)) {
      const [done, total] = [values[task.number]!, values[task.number + 1]!]
      placer.recorder.digest.phase = {
        text: task.text,
        done,
        total,
        speed: null,
        secondsLeft: null,
      }
    }
    const isProven = verdict?.line === 'heading'
    const isHeader = template.startsWithPosition && template.wordCount <= MAX_HEADER_WORDS
    if (!hasPosition(record) || !(isProven || (isHeader && !this.namesStage(record, text))))
      return false

    // `Total timesteps: 96000` inside a block is one of its numbers.
    if (record.counter === null && record.epoch === null && !isProven) return state.isInBlock
    const isFirstEpoch = (record.epoch?.value ?? Infinity) <= 1 && !SETTING.test(text)
    if (!placer.state.hasBegun && !hasTotal(record) && !isFirstEpoch && !isProven) {
      state.possibleHeader = record
      return false
    }
    placer.place(record, origin)
    state.isInBlock = true
    state.heading = isHeldOut(record.split) ? headingIn(text) : null
    return true
  }

  /** `Step 3: evaluate` numbers the parts of a script, unless it follows on from the training steps. */
  private namesStage({ counter, epoch }: MetricRecord, text: string): boolean {
    if (!counter || epoch || !/\d: +\p{L}/u.test(text)) return false
    return counter.value < (this.placer.stepTracker.state.index ?? Infinity)
  }

  private takePlaced(record: MetricRecord, origin: Origin): true {
    const { state, placer } = this
    if (record.epoch) state.possibleHeader = null
    this.noteTraining(origin)
    placer.place(record, origin)
    if (placer.state.isEvaluating)
      state.heading = { split: record.split ?? 'eval', keys: [], isCounted: true }
    return true
  }

  /** Takes numbers that have no position of their own. */
  private takeLoose(
    record: MetricRecord,
    origin: Origin,
    isExplicit: boolean,
    isIndented: boolean,
  ): boolean {
    const { state, placer } = this
    const isQuality = hasQuality(record)
    if (state.heading && !applyHeading(state.heading, record)) state.heading = null
    if (isAboutMemory(record, isExplicit) && !state.isInBlock)
      return this.takeMemory(record, origin)
    if (placer.recorder.digest.completion && placer.state.hasBegun) {
      if (!this.isDueThisEpoch(record)) return (isQuality || isExplicit) && this.takeResults(record)
      placer.place(record, origin, 'result')
      return true
    }
    if (isQuality) this.confirmHeader(origin)
    const ifAlone = this.worthIfAlone(record, isExplicit, isIndented)
    if (ifAlone) placer.place(record, origin, ifAlone)
    return ifAlone !== null
  }

  /** A line about the best epoch so far gives only held-out numbers, unlike a fresh start. */
  private isOfEarlierEpoch({ epoch, split }: MetricRecord): boolean {
    return (
      epoch !== null && isHeldOut(split) && epoch.value < (this.placer.stepTracker.state.epoch ?? 0)
    )
  }

  /** Some loops call training complete before each epoch's validation. */
  private isDueThisEpoch({ split, readings, rank }: MetricRecord): boolean {
    const { stepTracker, recorder } = this.placer
    const last = recorder.find(readings[0]!.key, rank)?.held
    return (
      split === 'eval' &&
      stepTracker.state.epoch !== null &&
      last?.epoch !== stepTracker.state.epoch
    )
  }

  /** What loose numbers are if no second value follows; null if they are no metrics at all. */
  private worthIfAlone(
    record: MetricRecord,
    isExplicit: boolean,
    isIndented: boolean,
  ): OpenSeries['ifAlone'] | null {
    const { hasBegun } = this.placer.state
    const isQuality = hasQuality(record)
    if (this.state.isInBlock && (isExplicit || isQuality)) {
      if (record.split === 'test') return 'result'
      return isQuality || hasRole(record) ? 'curve' : 'nothing'
    }
    if (hasBegun || this.placer.stepTracker.hasMoved) {
      if (isQuality) return record.split === 'eval' || !hasBegun ? 'curve' : 'result'
      return isExplicit && hasBegun && hasRole(record) && !isIndented ? 'nothing' : null
    }
    // A config may set `aux_loss: 0.01`. It becomes a curve only when a second value follows.
    if (isIndented || !record.readings.some(({ key }) => ENDS_IN_METRIC.test(key))) return null
    if (record.split === 'test') return 'result'
    return record.readings.some(isPlainLoss) || isHeldOut(record.split) ? 'curve' : 'nothing'
  }

  /** Memory is reported before training too, and does not begin it. */
  private takeMemory(record: MetricRecord, origin: Origin): true {
    const readings = record.readings.filter(({ key }) => aboutName(key).isMemory)
    this.placer.placeAside(readings, origin, record.rank, 'replace')
    return true
  }
}
