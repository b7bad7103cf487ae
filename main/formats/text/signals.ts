// Watches a log for how the run ends, for resumes, for phases and for links to trackers.
import type { Evidence } from '../../model/digest'
import { redactAndCut } from '../../model/secrets/redaction'
import type { RecordPlacer } from '../placement/record-placer'
import { isBareDone, statesCompletion } from './completion'
import {
  CAUSE,
  CHECKPOINT_LOAD,
  ENDING_RULES,
  MESSENGER,
  PHASE,
  RESUME,
  RESUME_POINT,
  TRACKERS,
  type EndingRule,
} from './ending-rules'
import type { PrefixedLine } from './prefix'
import {
  follow,
  MAX_CAUSE,
  newTraceback,
  opensTraceback,
  shortened,
  type Traceback,
} from './tracebacks'

export interface SignalState {
  traceback: Traceback | null
  /** The last line said that the next traceback is only being reported. */
  expectsHarmless: boolean
  wasHarmless: boolean
  /** The last line said that the next traceback is a thread's, which ends no process. */
  followsThread: boolean
  /** The next or current traceback belongs to the one before it. */
  isChained: boolean
  /** Lines since the last one that belonged to an error. */
  calmLines: number
  /** The failure is an exception that was just printed, and whose message may go on. */
  isInMessage: boolean
}

export const emptySignalState = (): SignalState => ({
  traceback: null,
  expectsHarmless: false,
  wasHarmless: false,
  followsThread: false,
  isChained: false,
  calmLines: 0,
  isInMessage: false,
})

const MAY_SIGNAL =
  /error|except|traceback|kill|cancel|interrupt|memory|timed out|time limit|training time|timeout|nccl|space|quota|fault|fail|found|open file|walltime|TERM_|alloc|exit|stop|complet|finish|done|end(?:ed| of)|resum|continuing|restor|load(?:ed|ing)|http|bus|peer|pos |nan\b|finite|abort|illegal|sig(?:kill|term)|final|solved|queue|took|0x|\bend |fini|conclu|abgeschl|beendet|termin|[^ -~]{2}/i
const HARMLESS_INTRO = /^Exception ignored|^--- Logging error|^Error in atexit|\bretrying\b/i
const WARNING = /\b\w*Warning\b|^\W*warn/i
const ERROR_AS_METRIC = /^(?:error:\s*[-\d.]+|\w*error:\s*-?\d*\.\d+)%?\s*(?:$|[,|])/i
const CHAINED =
  /^(?:During handling of the above exception|The above exception was the direct cause)/
/** A frame of a native stack, whose numbers count nothing. */
const NATIVE_FRAME = /\+ ?0x[\da-f]+\)|\[0x[\da-f]{6,}\]/
const NAN_TENSOR = /^tensor\(\[*\s*nan\b/
const MAX_MESSAGE_LINES = 6
/** After so many lines without an error, a new cause is another launch's. */
const LINES_OF_A_LAUNCH = 50
const MAX_FAILED_STARTS = 64
const MAX_LINKS = 10
const OTHER_EXCEPTION = { ending: 'exception', weight: CAUSE } as const
const CUT_OFF = { ending: 'exception', weight: MESSENGER } as const

export const namesPhase = (line: string): boolean => PHASE.test(line)

export const maySignal = (line: string): boolean => MAY_SIGNAL.test(line)

export function findEndingRule(line: string): EndingRule | undefined {
  const text = line.trim().slice(0, 2000)
  if (WARNING.test(text) || ERROR_AS_METRIC.test(text)) return undefined
  return ENDING_RULES.find((rule) => rule.pattern.test(text))
}

/** The first cause stands. A cancellation also explains the exceptions that it sets off. */
function explainsMore(news: Evidence, old: Evidence | null, isChained: boolean): boolean {
  if (!old) return true
  if (old.ending === 'killed' && news.ending === 'cancelled') return news.weight >= old.weight
  if (old.ending === 'cancelled' && /Terminated|SIGTERM|-15\b/.test(news.cause)) return false
  // Chained exceptions are one failure, which the more specific of them names.
  if (isChained && old.ending === 'exception' && news.ending !== 'exception') return true
  return news.weight > old.weight && !(old.ending === 'cancelled' && news.ending === 'exception')
}

export class Signals {
  constructor(
    private readonly state: SignalState,
    private readonly placer: RecordPlacer,
  ) {}

  /** Returns whether the line belongs to an error, and so holds no metric. */
  take({ body, isWarning }: PrefixedLine, offset: number, followsMetric: boolean): boolean {
    const { state } = this
    if (state.traceback && this.continueTraceback(body, offset)) return true
    if (!this.placer.state.hasBegun || body.length < 200) this.notePhase(body)
    const { expectsHarmless, followsThread } = state
    state.expectsHarmless = false
    state.followsThread = body.startsWith('Exception in thread')
    state.isInMessage &&= state.calmLines < MAX_MESSAGE_LINES && !followsMetric
    if (state.isInMessage && state.calmLines === 0) this.completeCause(body)
    state.calmLines = Math.min(state.calmLines + 1, LINES_OF_A_LAUNCH)
    if (!maySignal(body)) return false

    if (opensTraceback(body)) {
      state.traceback = newTraceback(body, offset, expectsHarmless || isWarning)
      if (followsThread) state.traceback.startsAtTop = false
      state.isInMessage = false
      return true
    }
    const head = body.slice(0, 2000)
    state.isChained = CHAINED.test(head)
    state.expectsHarmless = state.isChained ? state.wasHarmless : HARMLESS_INTRO.test(head)
    if (head.includes('http')) this.noteLink(head)
    const rule = findEndingRule(head)
    if (rule && !state.expectsHarmless && !(isWarning && rule.weight === CAUSE)) {
      this.fail(rule, body, null, offset)
      return true
    }
    if (state.isInMessage && NAN_TENSOR.test(head)) this.blameNaN()
    if (NATIVE_FRAME.test(head)) {
      state.calmLines = Math.min(state.calmLines, MAX_MESSAGE_LINES)
      return true
    }
    this.noteCourse(head, offset, followsMetric)
    return false
  }

  /** Takes a line that can signal nothing. False if it must be looked at all the same. */
  skip(): boolean {
    const { state } = this
    if (state.traceback || state.isInMessage) return false
    state.expectsHarmless = state.followsThread = false
    state.calmLines = Math.min(state.calmLines + 1, LINES_OF_A_LAUNCH)
    return true
  }

  /** A traceback that was cut off before its exception is a crash all the same. */
  end(): void {
    const { traceback } = this.state
    if (traceback) this.failWithoutException(traceback)
  }

  private noteCourse(line: string, offset: number, followsMetric: boolean): void {
    const { placer } = this
    const { hasBegun } = placer.state
    // A loop may also resume after an evaluation, which is no new process.
    const isNewProcess = RESUME_POINT.test(line) || placer.recorder.digest.failure !== null
    if (hasBegun && isNewProcess && RESUME.test(line)) placer.expectRestart()
    if (hasBegun && CHECKPOINT_LOAD.test(line)) placer.noteCheckpointLoad()
    if (statesCompletion(line, hasBegun) || (hasBegun && followsMetric && isBareDone(line)))
      placer.recorder.complete(shortened(line), offset)
  }

  private continueTraceback(line: string, offset: number): boolean {
    const { state } = this
    const traceback = state.traceback!
    const body = line.replace(/^ {2}\| /, '')
    // Ranks print their tracebacks into each other.
    if (opensTraceback(body)) {
      traceback.isHarmless &&= state.expectsHarmless
      return true
    }
    const part = follow(traceback, body)
    if (part === 'frame') return true
    const rule = findEndingRule(body) ?? (part === 'exception' ? OTHER_EXCEPTION : undefined)
    if (!rule && part === 'stray') return false

    state.traceback = null
    state.wasHarmless = traceback.isHarmless
    if (!rule) this.failWithoutException(traceback)
    else if (!traceback.isHarmless) this.fail(rule, body, traceback, offset)
    state.isChained = false
    return rule !== undefined
  }

  private failWithoutException(traceback: Traceback): void {
    if (!traceback.isHarmless)
      this.fail(CUT_OFF, 'A traceback, cut off before its exception', traceback, traceback.offset)
  }

  /** `RuntimeError:` may have its whole message on the next line. */
  private completeCause(line: string): void {
    const { failure } = this.placer.recorder.digest
    if (!failure?.cause.endsWith(':') || failure.weight === MESSENGER) return
    failure.cause = redactAndCut(`${failure.cause} ${line.trim()}`, MAX_CAUSE)
    failure.lines.push(shortened(line))
  }

  /** PyTorch prints the invalid values of a distribution below its message. */
  private blameNaN(): void {
    const { failure } = this.placer.recorder.digest
    if (failure?.ending === 'exception') failure.ending = 'nan'
  }

  private fail(
    { ending, weight }: Pick<EndingRule, 'ending' | 'weight'>,
    line: string,
    traceback: Traceback | null,
    offset: number,
  ): void {
    const { state, placer } = this
    const { digest } = placer.recorder
    const cause = shortened(line.trim())
    const lines = [...(traceback?.lines ?? []), cause]
    const evidence: Evidence = { ending, weight, cause, lines, offset }
    const isNextLaunch = state.calmLines >= LINES_OF_A_LAUNCH && weight === CAUSE
    const goesOn = state.isChained || state.isInMessage
    state.calmLines = 0
    // Once training is done, ranks that part untidily have not failed it.
    if (digest.completion && weight === MESSENGER && /by peer|BrokenPipe/.test(line)) return
    placer.noteFailure(ending, traceback?.startsAtTop === true)
    if (!placer.state.hasBegun) this.noteFailedStart()
    if (!isNextLaunch && !explainsMore(evidence, digest.failure, goesOn && weight > MESSENGER))
      return
    digest.failure = evidence
    state.isInMessage = traceback !== null
  }

  private noteFailedStart(): void {
    const { digest } = this.placer.recorder
    const { lastTime, failedStarts = [] } = digest
    if (lastTime !== null && failedStarts.at(-1) !== lastTime)
      digest.failedStarts = [...failedStarts, lastTime].slice(-MAX_FAILED_STARTS)
  }

  private notePhase(body: string): void {
    if (!PHASE.test(body)) return
    const [text] = redactAndCut(body, 200).split(/[:.…(,]| (?:from|to|at|for|in|on) /)
    this.placer.recorder.digest.phase = {
      text: text!.trim().slice(0, 60),
      done: null,
      total: null,
      speed: null,
      secondsLeft: null,
    }
  }

  private noteLink(line: string): void {
    const { links } = this.placer.recorder.digest
    for (const { tracker, pattern } of TRACKERS) {
      const url = pattern.exec(line)?.[0]
      if (url && links.length < MAX_LINKS && !links.some((link) => link.url === url))
        links.push({ tracker, url })
    }
  }
}
