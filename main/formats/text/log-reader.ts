// Reads a log line by line. Every line is offered to each kind of reader in turn, since one log
// mixes bars, dicts, tables and tracebacks.
import { plainText } from '@shared/ansi'
import { compilePattern, type CompiledPattern } from '@shared/patterns'
import { splitOf, wordsOf } from '../../model/roles'
import { redactAndCut } from '../../model/secrets/redaction'
import { MAX_NESTING } from '../limits'
import { aboutName, isClosingSummary, isLengthKey } from '../placement/field-names'
import {
  emptyRecord,
  hasPosition,
  isHeldOut,
  underSplit,
  type MetricRecord,
  type Origin,
} from '../placement/record'
import { emptyPlacerState, RecordPlacer } from '../placement/record-placer'
import type { Recorder } from '../placement/recorder'
import { correctStamp } from '../placement/zoneless-stamps'
import { findDict, type Dict } from '../structured/dict'
import { recordOfFields } from '../structured/fields'
import { readBar, splitRichPostfix, type Bar } from './bar'
import { BarFollower, emptyBarState } from './bar-follower'
import { readDictLine } from './dict-line'
import { emptyEpochDictState, EpochDicts } from './epoch-dicts'
import { emptyLineTimeState, LineTimes } from './line-times'
import { readPairs, type NamedNumbers } from './pairs'
import { isConfigDump, readPreamble, readSettingsDict, recordSetting } from './preamble'
import { takePrefix, type PrefixedLine } from './prefix'
import { emptySignalState, Signals } from './signals'
import { emptySorterState, Sorter } from './sorter'
import { emptySpellingState, respelled } from './spellings'
import { emptyTableState, isRule, openIndentedBox, readRow, takeBoxRow, takeHeader } from './tables'

export const emptyLogState = () => ({
  placer: emptyPlacerState(),
  bars: emptyBarState(),
  dicts: emptyEpochDictState(),
  times: emptyLineTimeState(),
  signals: emptySignalState(),
  sorter: emptySorterState(),
  tables: emptyTableState(),
  /** Rich wraps a frame over several lines, so a frame waits for the line after it. */
  richFrame: null as { bar: Bar; offset: number } | null,
  /** A number and a colon open lines of any kind, as with `srun --label`. */
  labelsAreRanks: false,
  followsMetric: false,
  spellings: emptySpellingState(),
})

export type LogState = ReturnType<typeof emptyLogState>

/** Another process's line that landed in the middle of this one. */
const INTRUDER =
  /(?<=[^\s:\]])(?:\[rank ?\d+\]|slurmstepd(?:-[\w.-]+)?: |srun: |Traceback \(most recent)/i
const MAY_INTRUDE = /\[[Rr]ank|slurm|srun|Traceback/
const MAX_INTRUDERS = 64
/** A string in a printed JSON list, or a tracker's own report, repeats lines that were read already. */
const ECHO = /^\s*"[^"]*",?\s*$|^wandb: /
/** Rich's logger indents as far when it leaves out a time that repeats. */
const RICH_CONTINUATION = /^ {20}(?!DEBUG|INFO|WARNING|ERROR|CRITICAL)/
const MAX_LEAD_WORDS = 4
const MAX_POSTFIX = 20_000

export class LogReader {
  private readonly placer: RecordPlacer
  private readonly bars: BarFollower
  private readonly dicts: EpochDicts
  private readonly times: LineTimes
  private readonly signals: Signals
  private readonly sorter: Sorter
  private readonly patterns: { name: string; pattern: CompiledPattern }[]

  constructor(
    private readonly state: LogState,
    private readonly recorder: Recorder,
  ) {
    this.placer = new RecordPlacer(state.placer, recorder)
    this.bars = new BarFollower(state.bars, this.placer)
    this.dicts = new EpochDicts(state.dicts, this.placer)
    this.times = new LineTimes(state.times, recorder)
    this.signals = new Signals(state.signals, this.placer)
    this.sorter = new Sorter(state.sorter, this.placer)
    this.patterns = recorder.context.patterns.map(({ name, template }) => ({
      name,
      pattern: compilePattern(template),
    }))
  }

  line(raw: string, offset: number): void {
    // Keras redraws with backspaces, with or without a carriage return.
    for (const frame of raw.includes('\b') ? raw.split(/[\b]+/) : [raw]) {
      let rest = plainText(frame)
      for (let count = 0; rest !== ''; count++) {
        const intruder =
          count < MAX_INTRUDERS && MAY_INTRUDE.test(rest) ? rest.search(INTRUDER) : -1
        const own = intruder < 0 ? rest : rest.slice(0, intruder)
        rest = rest.slice(own.length)
        // A scheduler's message may land in the middle of a number.
        this.piece(/^s(?:lurm|run)/.test(rest) ? own.replace(/[\d.]{1,40}$/, '') : own, offset)
      }
    }
  }

  /** Places whatever was waiting for a later line. */
  end(): void {
    this.closeRichFrame()
    this.bars.flush()
    this.dicts.flush(null)
    this.closeBox()
    const { digest } = this.recorder
    digest.awaitsRestart = this.state.placer.expectsRestart
    // A script that goes on to its test set has finished training.
    const tested = this.recorder.loneResults().find((track) => track.split === 'test')
    if (
      tested?.held &&
      digest.progress.epochIsDone &&
      this.placer.state.hasBegun &&
      this.state.placer.stepTracker.epoch! > digest.clock.firstEpoch
    ) {
      this.recorder.complete(`${tested.key} ${tested.held.value}`, tested.held.offset)
    }
  }

  private piece(text: string, offset: number): void {
    const { state } = this
    if (text.trim() === '') {
      state.bars.wasWiped = state.bars.wasInterrupted = true
      return
    }
    if (
      state.richFrame &&
      RICH_CONTINUATION.test(text) &&
      state.richFrame.bar.postfix.length < MAX_POSTFIX
    ) {
      const { postfix, rest } = splitRichPostfix(text)
      state.richFrame.bar.postfix += ` ${postfix}`
      if (rest !== '') this.piece(rest, offset)
      return
    }
    this.closeRichFrame()

    const line = takePrefix(text)
    this.times.noteLine(line, offset, state.placer.hasBegun)
    const bar = readBar(line.body)
    if (bar?.style === 'rich' && bar.rest === '') state.richFrame = { bar, offset }
    else if (bar) this.frame(bar, offset)

    if (!bar) this.text(line, offset, false)
    else if (bar.rest !== '') this.text(takePrefix(bar.rest), offset, true)
    if (!bar || bar.rest !== '') state.bars.wasInterrupted = true
    state.bars.wasWiped = false
    if (this.patterns.length > 0) this.applyPatterns(text, line.rank, offset)
  }

  private origin(offset: number): Origin {
    return { offset, time: this.times.timeAt(offset) }
  }

  private closeRichFrame(): void {
    const { richFrame } = this.state
    this.state.richFrame = null
    if (richFrame) this.frame(richFrame.bar, richFrame.offset)
  }

  private frame(bar: Bar, offset: number): void {
    const { tables } = this.state
    if (takeHeader(tables, bar.description)) bar = { ...bar, description: 'Evaluating' }
    const row = readRow(tables, bar.description)
    const described = row ?? readPairs(bar.description)?.record ?? emptyRecord()
    const named = row ? { ...bar, description: 'Training' } : bar
    if (!this.bars.isProgress(named, described))
      return this.bars.otherFrame(named, described, this.origin(offset))

    const isRedraw = this.isRedraw(bar)
    // Keras shows a time only on an epoch's last frame.
    if (bar.style === 'keras') this.times.endBar()
    if (bar.elapsedSeconds !== null) this.times.noteBar(bar.elapsedSeconds)
    this.dicts.flush(bar.done, isRedraw)
    this.sorter.noteTraining(this.origin(offset))
    this.bars.progressFrame(named, described, this.origin(offset))
  }

  /** tqdm works out its speed only when it counts, so a prompt frame with the same speed is a redraw. */
  private isRedraw({ speed, elapsedSeconds }: Bar): boolean {
    const { bars, times } = this.state
    const isPrompt = elapsedSeconds !== null && elapsedSeconds * 1000 - times.barElapsed <= 1000
    return isPrompt && speed !== null && speed === bars.main?.speed
  }

  private text(line: PrefixedLine, offset: number, isGlued: boolean): void {
    const { body } = line
    const { state } = this
    const { tables, placer } = state
    const origin = this.origin(offset)
    if (takeBoxRow(tables, body, origin) || (isRule(body) && !body.includes('--'))) return
    this.closeBox()
    if (openIndentedBox(tables, body, origin)) return
    if (isRule(body) || this.signals.take(line, offset, state.followsMetric) || ECHO.test(body))
      return

    const dict = findDict(body)
    state.followsMetric = dict
      ? this.dict(dict, line, origin, isGlued)
      : this.namedNumbers(line, origin)
    if (!state.followsMetric && !placer.hasBegun && !dict) readPreamble(body, this.recorder)
  }

  private namedNumbers(line: PrefixedLine, origin: Origin): boolean {
    const { body } = line
    const { tables, placer, sorter } = this.state
    if (takeHeader(tables, body)) return true
    const row = readRow(tables, body)
    if (row) return this.sorter.takeFields(this.labelled(row, line), origin, 0)

    const found = readPairs(respelled(this.state.spellings, body))
    this.settleLabel(line, found)
    const header = sorter.possibleHeader
    if (found && !(found.record.readings.length > 1 && found.shape.isConfigDump)) {
      this.labelled(found.record, line)
      if (this.sorter.takeLine(found, origin, body)) return true
    }
    if (sorter.possibleHeader === header) this.sorter.takeOther(body)
    if (found && !placer.hasBegun) {
      for (const { key, value } of found.record.readings)
        if (isLengthKey(key)) this.recorder.setting(key, value)
    }
    return false
  }

  /** `3: ` before a line is a rank, unless it only ever opens metrics that have no other position. */
  private settleLabel(line: PrefixedLine, found: NamedNumbers | null): void {
    if (!line.isBareLabel || this.state.labelsAreRanks) return
    const record = found?.record
    if (!record?.readings.some(({ key }) => aboutName(key).isQuality) || hasPosition(record)) {
      this.state.labelsAreRanks = true
      return
    }
    record.counter = { value: line.rank!, total: null, kind: 'step' }
    line.rank = null
  }

  /** Adds what the line's prefix says, and lets a bar that ran ahead catch up first. */
  private labelled(record: MetricRecord, line: PrefixedLine): MetricRecord {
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

  private dict(dict: Dict, line: PrefixedLine, lineOrigin: Origin, isGlued: boolean): boolean {
    const { recorder, state } = this
    if (dict.isTooDeep)
      recorder.warn('nesting', `Values nested more than ${MAX_NESTING} deep were skipped.`)
    const { record, time, isZoneless, textCount, lead } = readDictLine(line.body, dict)
    const origin = { ...lineOrigin }
    if (!isZoneless && !Number.isNaN(time)) origin.time = time
    // A wrapper's mark or the line's own stamp needs no second guess at the zone.
    else if (isZoneless && !line.isZoneless && recorder.context.marksAreArrivals)
      origin.time = correctStamp(recorder, time, origin.offset)
    const bar = state.bars.main?.done ?? null

    if (isClosingSummary(record.readings)) {
      if (record.epoch && !record.counter && record.globalStep === null)
        this.dicts.close(record.epoch.value, bar)
      for (const { key, value } of record.readings) recorder.result(key, value)
      recorder.complete(redactAndCut(line.body, 400), origin.offset)
      return true
    }
    if (/^\W*(?:final|best)\b/i.test(lead) || (this.dicts.isClosed && isHeldOut(record.split)))
      return this.sorter.takeResults(record)
    if (bar !== null && !record.counter) this.placer.contestLead(record.readings)
    if (this.printsOnlyEpoch(dict, record)) {
      record.rank = line.rank
      this.dicts.add(line.body, {
        record,
        origin,
        epoch: record.epoch!.value,
        barBefore: bar,
        followsWipe: state.bars.wasWiped,
        isGlued,
      })
      return true
    }
    const isInProse =
      wordsOf(lead).length > MAX_LEAD_WORDS &&
      !record.readings.some(({ key }) => aboutName(key).hasRole)
    const isMetrics = !isInProse && !isConfigDump(lead)
    if (isMetrics && this.sorter.takeFields(this.labelled(record, line), origin, textCount))
      return true
    if (!state.placer.hasBegun) readSettingsDict(line.body, dict, recorder)
    return false
  }

  private printsOnlyEpoch(
    dict: Dict,
    { epoch, counter, globalStep, readings }: MetricRecord,
  ): boolean {
    if (
      !epoch ||
      counter ||
      globalStep !== null ||
      this.state.placer.leader === 'lines' ||
      readings.length === 0
    )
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

  private closeBox(): void {
    const { box } = this.state.tables
    if (!box) return
    this.state.tables.box = null
    const { record, textCount } = recordOfFields(box.fields)
    // A box without a position reports a test once training has begun, and lists settings before.
    if (hasPosition(record) && this.sorter.takeFields(record, box.origin, textCount)) return
    if (this.state.placer.hasBegun) this.sorter.takeResults(record)
    else
      for (const [name, text] of box.fields)
        if (text !== '') recordSetting(this.recorder, name, text)
  }

  private applyPatterns(text: string, rank: number | null, offset: number): void {
    const { stepTracker } = this.placer
    for (const { name, pattern } of this.patterns) {
      const value = pattern.match(text)
      if (value === undefined) continue
      const readings = [{ key: name, value, unit: null, split: splitOf(name) }]
      const atSamePosition = stepTracker.hasMoved ? 'keepIfDifferent' : 'keep'
      this.placer.put(readings, this.origin(offset), {
        position: stepTracker.position,
        rank,
        isCounted: false,
        atSamePosition,
      })
    }
  }
}
