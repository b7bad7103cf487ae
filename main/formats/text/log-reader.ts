// Reads a log line by line. It takes each line apart, and hands the pieces to the reader of their
// kind, since one log mixes bars, dicts, tables and tracebacks.
import { plainText } from '@shared/ansi'
import { emptyRecord, type MetricRecord, type Origin } from '../placement/record'
import { RecordPlacer } from '../placement/record-placer'
import type { Recorder } from '../placement/recorder'
import { findDict } from '../structured/dict'
import { readBar, splitRichPostfix, type Bar } from './bar'
import { BarFollower } from './bar-follower'
import { LineKinds } from './line-kinds'
import { LineTimes } from './line-times'
import type { LogState } from './log-state'
import { MetricLines } from './metric-lines'
import { noteLoggerVersion, notePaths } from './named-paths'
import type { LineNumbers } from './numbers'
import { plainNumbers } from './plain-lines'
import { readPreamble } from './preamble'
import { takePrefix, type PrefixedLine } from './prefix'
import { respelled } from './profiles'
import { Signals } from './signals'
import { isRule, openIndentedBox, readRow, takeBoxRow, takeHeader } from './tables'
import { TaughtNumbers } from './taught-numbers'

/** Another process's line that landed in the middle of this one. */
const INTRUDER =
  /(?<=[^\s:\]])(?:\[rank ?\d+\]|slurmstepd(?:-[\w.-]+)?: |srun: |Traceback \(most recent)/i
const MAY_INTRUDE = /\[[Rr]ank|slurm|srun|Traceback/
const MAX_INTRUDERS = 64
/** A string in a printed JSON list, or a tracker's own report, repeats lines that were read already. */
const ECHO = /^\s*"[^"]*",?\s*$|^wandb: /
/** Rich's logger indents as far when it leaves out a time that repeats. */
const RICH_CONTINUATION = /^ {20}(?!DEBUG|INFO|WARNING|ERROR|CRITICAL)/
const LIGHTNING = /^[GT]PU available: .{1,30}, us(?:ed|ing): /
const MAX_POSTFIX = 20_000

export class LogReader {
  private readonly placer: RecordPlacer
  private readonly kinds: LineKinds
  private readonly bars: BarFollower
  private readonly times: LineTimes
  private readonly signals: Signals
  private readonly taught: TaughtNumbers
  private readonly metrics: MetricLines

  constructor(
    private readonly state: LogState,
    private readonly recorder: Recorder,
  ) {
    this.placer = new RecordPlacer(state.placer, recorder)
    this.kinds = new LineKinds(state.kinds, recorder)
    this.bars = new BarFollower(state.bars, this.placer)
    this.times = new LineTimes(state.times, recorder)
    this.signals = new Signals(state.signals, this.placer)
    this.taught = new TaughtNumbers(this.placer)
    this.metrics = new MetricLines(state, this.placer, this.kinds, this.bars, this.taught)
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
    this.metrics.end()
    this.signals.end()
    this.placer.settleCrash()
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

    const { order } = this.recorder.verdicts.dates
    const line = takePrefix(text, order)
    if (line.date) this.recorder.evidence?.noteDate(line.date)
    this.times.noteLine(line, offset, state.placer.hasBegun)
    const plain = state.tables.box ? null : plainNumbers(line.body)
    const bar = plain ? null : readBar(line.body)
    if (bar?.style === 'rich' && bar.rest === '') state.richFrame = { bar, offset }
    else if (bar) this.frame(bar, offset)

    if (plain && this.signals.skip()) this.plainLine(line, plain, offset)
    else if (!bar) this.text(line, offset, false)
    else if (bar.rest !== '') this.text(takePrefix(bar.rest, order), offset, true)
    if (!plain && !state.signals.traceback) notePaths(bar?.rest ?? line.body, this.recorder)
    if (!bar || bar.rest !== '') state.bars.wasInterrupted = true
    state.bars.wasWiped = false
    if (this.taught.hasPatterns) this.taught.applyPatterns(text, line.rank, this.origin(offset))
  }

  private origin(offset: number): Origin {
    return { offset, time: this.times.timeAt(offset) }
  }

  private closeRichFrame(): void {
    const { richFrame } = this.state
    this.state.richFrame = null
    if (richFrame) this.frame(richFrame.bar, richFrame.offset)
  }

  private frame(printed: Bar, offset: number): void {
    const { bar, contents, isCounted } = this.contentsOf(printed, offset)
    this.kinds.tick()
    noteLoggerVersion(printed.postfix, this.recorder)
    if (isCounted) return this.metrics.placeCounted(contents, this.origin(offset))
    if (!this.bars.isProgress(bar, contents))
      return this.bars.otherFrame(bar, contents, this.origin(offset))

    const isRedraw = this.isRedraw(bar)
    // Keras shows a time only on an epoch's last frame.
    if (bar.style === 'keras') this.times.endBar()
    if (bar.elapsedSeconds !== null) this.times.noteBar(bar.elapsedSeconds)
    this.metrics.noteProgress(bar.done, isRedraw, this.origin(offset))
    this.bars.progressFrame(bar, contents, this.origin(offset))
  }

  /** `isCounted` means that the user has made one of its numbers the step, which beats the bar's count. */
  private contentsOf(bar: Bar, offset: number) {
    const { tables } = this.state
    const isHeader = takeHeader(tables, bar.description)
    const row = isHeader ? null : readRow(tables, bar.description)
    const parts = [
      row ? this.metrics.partOfRow(row, offset) : this.kinds.ofPart(bar.description, offset),
      this.kinds.ofPart(bar.postfix, offset),
    ].filter((part) => part !== null)
    for (const part of parts) {
      for (const key of part.taught) this.taught.remember(key)
      this.recorder.context.onLine?.(part, offset, 'placed')
    }
    const counted = parts.find(({ verdict }) => verdict?.line)
    const contents: MetricRecord = {
      ...(counted?.record ?? emptyRecord()),
      readings: parts.flatMap(({ record }) => record.readings),
      epoch: parts.find(({ record }) => record.epoch)?.record.epoch ?? null,
    }
    const description = isHeader ? 'Evaluating' : row ? 'Training' : bar.description
    return { bar: { ...bar, description }, contents, isCounted: counted !== undefined }
  }

  /** tqdm works out its speed only when it counts, so a prompt frame with the same speed is a redraw. */
  private isRedraw({ speed, elapsedSeconds }: Bar): boolean {
    const { bars, times } = this.state
    const isPrompt = elapsedSeconds !== null && elapsedSeconds * 1000 - times.barElapsed <= 1000
    return isPrompt && speed !== null && speed === bars.main?.speed
  }

  private plainLine(line: PrefixedLine, numbers: LineNumbers, offset: number): void {
    const { state } = this
    state.tables.lastWords = null
    state.followsMetric = this.metrics.takeNumbers(numbers, line, this.origin(offset))
    if (!state.followsMetric && !state.placer.hasBegun) readPreamble(line.body, this.recorder)
  }

  private text(line: PrefixedLine, offset: number, isGlued: boolean): void {
    const { body } = line
    const { state } = this
    const { tables, placer } = state
    const origin = this.origin(offset)
    if (takeBoxRow(tables, body, origin) || (isRule(body) && !body.includes('--'))) return
    this.metrics.closeBox()
    if (openIndentedBox(tables, body, origin)) return
    if (isRule(body)) return
    if (this.signals.take(line, offset, state.followsMetric)) {
      state.followsMetric = false
      return
    }
    if (ECHO.test(body)) return
    if (!placer.hasBegun && LIGHTNING.test(body)) this.bars.noteLightning()

    line.body = respelled(state.profiles, body)
    const dict = findDict(line.body)
    state.followsMetric = dict
      ? this.metrics.takeDict(dict, line, origin, isGlued)
      : this.metrics.takeText(line, origin)
    if (!state.followsMetric && !placer.hasBegun && !dict) readPreamble(body, this.recorder)
  }
}
