// Takes the lines that may hold metrics: named numbers, rows of tables, boxes and dicts.
import { wordsOf } from '../../model/roles'
import { redactAndCut } from '../../model/secrets/redaction'
import type { ReadLine } from '../evidence/read-line'
import { MAX_NESTING } from '../limits'
import { aboutName, isClosingSummary, isLengthKey } from '../placement/field-names'
import {
  asEvaluation,
  hasPosition,
  isHeldOut,
  underSplit,
  type MetricRecord,
  type Origin,
} from '../placement/record'
import type { RecordPlacer } from '../placement/record-placer'
import type { Recorder } from '../placement/recorder'
import { correctStamp } from '../placement/zoneless-stamps'
import type { Dict } from '../structured/dict'
import { numbersOfFields, recordOfNumbers, type Field } from '../structured/fields'
import type { BarFollower } from './bar-follower'
import { readDictLine, type DictLine } from './dict-line'
import { EpochDicts } from './epoch-dicts'
import type { LineKinds } from './line-kinds'
import type { LogState } from './log-state'
import { findNumbers, type LineNumbers } from './numbers'
import { isConfigDump, readSettingsDict, recordSetting } from './preamble'
import type { PrefixedLine } from './prefix'
import { Sorter } from './sorter'
import { noteLine, readRow, takeHeader } from './tables'
import type { TaughtNumbers } from './taught-numbers'

const MAX_LEAD_WORDS = 4

const hasQuality = ({ readings }: MetricRecord) =>
  readings.some(({ key }) => aboutName(key).isQuality)

/** Each `take` returns whether the line was about training. */
export class MetricLines {
  private readonly recorder: Recorder
  private readonly dicts: EpochDicts
  private readonly sorter: Sorter

  constructor(
    private readonly state: LogState,
    private readonly placer: RecordPlacer,
    private readonly kinds: LineKinds,
    private readonly bars: BarFollower,
    private readonly taught: TaughtNumbers,
  ) {
    this.recorder = placer.recorder
    this.dicts = new EpochDicts(state.dicts, placer)
    this.sorter = new Sorter(state.sorter, placer)
  }

  end(): void {
    this.dicts.flush(null)
    this.closeBox()
  }

  /** The run's bar is about to show this count. */
  noteProgress(done: number, isRedraw: boolean, origin: Origin): void {
    this.dicts.flush(done, isRedraw)
    this.sorter.noteTraining(origin)
  }

  placeCounted(record: MetricRecord, origin: Origin): void {
    this.placer.place(record, origin)
  }

  /** A row that is printed as the description of a bar. */
  partOfRow(row: Field[], offset: number): ReadLine {
    return this.kinds.ofFields(numbersOfFields(row), { offset, rank: null }, 'part')
  }

  takeText(line: PrefixedLine, origin: Origin): boolean {
    const { body } = line
    const { tables } = this.state
    noteLine(tables, body)
    if (takeHeader(tables, body)) return true
    const row = readRow(tables, body)
    return row ? this.takeRow(row, line, origin) : this.takeNumbers(findNumbers(body), line, origin)
  }

  takeNumbers(numbers: LineNumbers | null, line: PrefixedLine, origin: Origin): boolean {
    const { body, rank } = line
    const { placer, sorter } = this.state
    // `3: ` may be a step, and then must not make each line a rank's own.
    const place = { offset: origin.offset, rank: line.isBareLabel ? null : rank }
    const found = numbers && this.kinds.ofNumbers(numbers, numbers.shape.template, place)
    this.settleLabel(line, found?.record)
    const header = sorter.possibleHeader
    if (found) {
      this.settleUnnamedCount(found)
      if (!found.shape.isConfigDump) this.label(found.record, line)
      if (this.offer(found, origin, () => this.sorter.takeLine(found, origin, body))) return true
    }
    const isField = found?.slots.some(({ use, isExplicit }) => use === 'metric' && isExplicit)
    if (sorter.possibleHeader === header) this.sorter.takeOther(body, isField ?? false)
    if (found && !placer.hasBegun) {
      for (const { key, value } of found.record.readings)
        if (isLengthKey(key)) this.recorder.setting(key, value)
    }
    return false
  }

  takeDict(dict: Dict, line: PrefixedLine, lineOrigin: Origin, isGlued: boolean): boolean {
    const { recorder } = this
    if (dict.isTooDeep)
      recorder.warn('nesting', `Values nested more than ${MAX_NESTING} deep were skipped.`)
    const printed = readDictLine(line.body, dict, recorder.verdicts.dates.order)
    const { time, isZoneless, date } = printed
    if (date) recorder.evidence?.noteDate(date)
    const origin = { ...lineOrigin }
    if (!isZoneless && !Number.isNaN(time)) origin.time = time
    // A wrapper's mark or the line's own stamp needs no second guess at the zone.
    else if (time > 0 && !line.isZoneless && recorder.context.marksAreArrivals)
      origin.time = correctStamp(recorder, time, origin.offset)

    const found = this.kinds.ofFields(printed, { offset: origin.offset, rank: line.rank })
    const take = () =>
      this.takeClosingDict(found.record, printed, line, origin) ||
      this.takeEpochDict(found.record, dict, line, origin, isGlued) ||
      this.takeOtherDict(found, printed, line, origin)
    if (this.offer(found, origin, take)) return true
    if (!this.state.placer.hasBegun) readSettingsDict(line.body, dict, recorder)
    return false
  }

  /** Each row of a box is a kind of line of its own, since boxes gain and lose rows. */
  closeBox(): void {
    const { box } = this.state.tables
    if (!box) return
    this.state.tables.box = null
    const { origin } = box
    const all = numbersOfFields(box.fields)
    const place = { offset: origin.offset, rank: null }
    const rows = all.numbers.map((number) =>
      this.kinds.ofFields({ ...all, labels: [], numbers: [number] }, place, 'part'),
    )
    const numbers = all.numbers.map((number, at) => {
      const { use, name } = rows[at]!.slots[0]!
      return { ...number, use, name }
    })
    const record = recordOfNumbers({ ...all, numbers })
    const { resultCount } = this.recorder
    for (const key of rows.flatMap(({ taught }) => taught)) this.taught.remember(key)
    this.kinds.tick()

    // A box without a position reports a test once training has begun, and lists settings before.
    const isCurve = hasPosition(record) || rows.some(({ taught }) => taught.length > 0)
    const isTaken =
      (isCurve &&
        this.sorter.takeFields({ record, verdict: undefined }, origin, all.labels.length)) ||
      (this.state.placer.hasBegun && this.sorter.takeResults(record))
    for (const row of rows) this.report(row, origin, isTaken, resultCount)
    if (isTaken) return
    for (const [name, text] of box.fields) if (text !== '') recordSetting(this.recorder, name, text)
  }

  /** Lets `take` have the line, less the numbers that the user has made metrics. */
  private offer(line: ReadLine, origin: Origin, take: () => boolean): boolean {
    const placeTaught = this.taught.takeFrom(line, origin)
    const { resultCount } = this.recorder
    const isTaken = take()
    placeTaught?.()
    this.report(line, origin, isTaken, resultCount)
    return isTaken
  }

  private report(line: ReadLine, { offset }: Origin, isTaken: boolean, resultsBefore: number) {
    const { context, resultCount } = this.recorder
    context.onLine?.(
      line,
      offset,
      !isTaken ? 'unread' : resultCount > resultsBefore ? 'result' : 'placed',
    )
  }

  private takeRow(row: Field[], line: PrefixedLine, origin: Origin): boolean {
    const found = this.kinds.ofFields(numbersOfFields(row), {
      offset: origin.offset,
      rank: line.rank,
    })
    return this.offer(found, origin, () => {
      const { record, verdict } = found
      if (!verdict?.line && !hasQuality(record) && !hasPosition(record)) return false
      // A table with no position of its own reports an evaluation.
      const placed = hasPosition(record) ? record : asEvaluation(record)
      return this.sorter.takeFields({ record: this.label(placed, line), verdict }, origin, 0)
    })
  }

  /** `3: ` before a line is a rank, unless it only ever opens metrics that have no other position. */
  private settleLabel(line: PrefixedLine, record: MetricRecord | undefined): void {
    if (!line.isBareLabel || this.state.labelsAreRanks) return
    if (!record || !hasQuality(record) || hasPosition(record)) {
      this.state.labelsAreRanks = true
      return
    }
    record.counter = { value: line.rank!, total: null, kind: 'step' }
    line.rank = null
  }

  private settleUnnamedCount({ record, slots, verdict }: ReadLine): void {
    const { counter } = record
    if (!counter || record.epoch || verdict?.line) return
    const { name = '' } = slots.find(({ use }) => use === 'step' || use === 'batch') ?? {}
    if (aboutName(name).meaning !== 'metric' || !this.bars.countsPasses(counter)) return
    record.epoch = { value: counter.value, total: counter.total }
    record.counter = null
  }

  /** Adds what the line's prefix says, and lets a bar that ran ahead catch up first. */
  private label(record: MetricRecord, line: PrefixedLine): MetricRecord {
    record.rank ??= line.rank
    const split = line.split ?? this.recorder.context.split
    if (split) {
      record.readings = record.readings.map((reading) => underSplit(reading, split))
      record.split ??= split
    }
    if (record.epoch) {
      this.bars.noticeEpoch(record.epoch)
      if (record.epoch.value !== this.state.placer.stepTracker.epoch) this.bars.flush()
    }
    return record
  }

  private get barCount(): number | null {
    return this.state.bars.main?.done ?? null
  }

  private takeClosingDict(
    record: MetricRecord,
    { lead }: DictLine,
    line: PrefixedLine,
    origin: Origin,
  ) {
    const { recorder } = this
    if (!isClosingSummary(record.readings)) {
      const isResult =
        /^\W*(?:final|best)\b/i.test(lead) || (this.dicts.isClosed && isHeldOut(record.split))
      return isResult && this.sorter.takeResults(record)
    }
    if (record.epoch && !record.counter && record.globalStep === null)
      this.dicts.close(record.epoch.value, this.barCount)
    for (const { key, value } of record.readings) recorder.result(key, value)
    recorder.complete(redactAndCut(line.body, 400), origin.offset)
    return true
  }

  private takeEpochDict(
    record: MetricRecord,
    dict: Dict,
    line: PrefixedLine,
    origin: Origin,
    isGlued: boolean,
  ) {
    if (this.barCount !== null && !record.counter) this.placer.contestLead(record.readings)
    if (!this.printsOnlyEpoch(dict, record)) return false
    record.rank = line.rank
    this.dicts.add(line.body, {
      record,
      origin,
      epoch: record.epoch!.value,
      barBefore: this.barCount,
      followsWipe: this.state.bars.wasWiped,
      isGlued,
    })
    return true
  }

  private takeOtherDict(
    found: ReadLine,
    { lead, labels }: DictLine,
    line: PrefixedLine,
    origin: Origin,
  ) {
    const { record, verdict } = found
    const isInProse =
      lead !== '' &&
      wordsOf(lead).length > MAX_LEAD_WORDS &&
      !record.readings.some(({ key }) => aboutName(key).hasRole)
    if (!verdict?.line && (isInProse || isConfigDump(lead))) return false
    this.label(record, line)
    return this.sorter.takeFields(found, origin, labels.length)
  }

  private printsOnlyEpoch(
    dict: Dict,
    { epoch, counter, globalStep, readings }: MetricRecord,
  ): boolean {
    const hasCounter = counter !== null || globalStep !== null
    if (!epoch || hasCounter || this.state.placer.leader === 'lines' || readings.length === 0)
      return false
    if (this.recorder.digest.clock.kind === 'fractional' || !Number.isInteger(epoch.value))
      return true
    const isTrainerKey = (key: string) => key === 'learning_rate' || key === 'eval_runtime'
    return (
      dict.isPython &&
      dict.fields.at(-1)?.[0] === 'epoch' &&
      readings.some(({ key }) => isTrainerKey(key))
    )
  }
}
