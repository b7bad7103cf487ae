// Watches a log for how the run ends, for resumes, for phases and for links to trackers.
import type { Evidence } from '../../model/digest'
import { redactAndCut } from '../../model/secrets/redaction'
import { noteCheckpointLoad, noteFailure } from '../placement/interruptions'
import type { RecordPlacer } from '../placement/record-placer'
import { isBareDone, statesCompletion } from './completion'
import {
  CAUSE,
  CHECKPOINT_LOAD,
  ENDING_RULES,
  MESSENGER,
  PHASE,
  RESUME,
  TRACKERS,
  type EndingRule,
} from './ending-rules'
import type { PrefixedLine } from './prefix'

export interface SignalState {
  traceback: { lines: string[]; isHarmless: boolean } | null
  /** The last line said that the next traceback is only being reported. */
  expectsHarmless: boolean
  wasHarmless: boolean
  /** The next or current traceback belongs to the one before it. */
  isChained: boolean
}

export const emptySignalState = (): SignalState => ({
  traceback: null,
  expectsHarmless: false,
  wasHarmless: false,
  isChained: false,
})

const MAY_SIGNAL =
  /error|except|traceback|kill|terminat|cancel|interrupt|memory|time[d :]|nccl|space|quota|fault|fail|found|open file|walltime|TERM_|alloc|exit|stop|complet|finish|done|end(?:ed| of)|resum|continuing|restor|load(?:ed|ing)|http|bus|peer|pos |nan\b|finite|abort|illegal|sig(?:kill|term)|final|solved|queue/i
const HARMLESS_INTRO = /^Exception ignored|^--- Logging error|^Error in atexit|\bretrying\b/i
const WARNING = /\b\w*Warning\b|^\W*warn/i
const ERROR_AS_METRIC = /^(?:error:\s*[-\d.]+|\w*error:\s*-?\d*\.\d+)%?\s*(?:$|[,|])/i
/** Python reports what goes wrong while it cleans up, and goes on. */
const CLEANUP_FRAME = /, in (?:_run_finalizers|__del__|_exit_function)$/
const CHAINED =
  /^(?:During handling of the above exception|The above exception was the direct cause)/
const EXCEPTION_LINE = /^[A-Za-z_][\w.]*[A-Z.][\w.]*(?::\s|:?$)/
const EVIDENCE_LINES = 12
const MAX_TRACEBACK_LINES = 400
const MAX_CAUSE = 400
const MAX_FAILED_STARTS = 64
const MAX_LINKS = 10
const OTHER_EXCEPTION = { ending: 'exception', weight: CAUSE } as const

export function findEndingRule(line: string): EndingRule | undefined {
  const text = line.trim().slice(0, 2000)
  if (WARNING.test(text) || ERROR_AS_METRIC.test(text)) return undefined
  return ENDING_RULES.find((rule) => rule.pattern.test(text))
}

const shortened = (line: string) => redactAndCut(line.trimEnd(), MAX_CAUSE)

/** The first cause stands. A cancellation also explains the exceptions that it sets off. */
function explainsMore(news: Evidence, old: Evidence | null, isChained: boolean): boolean {
  if (!old) return true
  if (old.ending === 'killed' && news.ending === 'cancelled') return true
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
    if (!MAY_SIGNAL.test(body)) return false

    if (body.includes('Traceback (most recent call last)')) {
      state.traceback = { lines: [shortened(body)], isHarmless: state.expectsHarmless || isWarning }
      state.expectsHarmless = false
      return true
    }
    const head = body.slice(0, 2000)
    state.isChained = CHAINED.test(head)
    state.expectsHarmless = state.isChained ? state.wasHarmless : HARMLESS_INTRO.test(head)
    if (head.includes('http')) this.noteLink(head)
    const rule = findEndingRule(head)
    if (rule && !state.expectsHarmless && !(isWarning && rule.weight === CAUSE)) {
      this.fail(rule, body, [], offset)
      return true
    }
    const { hasBegun } = this.placer.state
    if (hasBegun && RESUME.test(head)) this.placer.state.expectsRestart = true
    if (hasBegun && CHECKPOINT_LOAD.test(head)) noteCheckpointLoad(this.placer.state.interruption)
    if (statesCompletion(head, hasBegun) || (hasBegun && followsMetric && isBareDone(head)))
      this.placer.recorder.complete(shortened(body), offset)
    return false
  }

  private continueTraceback(line: string, offset: number): boolean {
    const traceback = this.state.traceback!
    const body = line.replace(/^ {2}\| /, '')
    // torchrun's summary indents a rank's whole traceback, the exception too.
    const isFrame = /^\s/.test(body) && !/^ {1,2}[\w.]+(?:Error|Exception\w*): /.test(body)
    if (isFrame && traceback.lines.length < MAX_TRACEBACK_LINES) {
      traceback.lines.push(shortened(body))
      traceback.isHarmless ||= CLEANUP_FRAME.test(body)
      return true
    }
    this.state.traceback = null
    this.state.wasHarmless = traceback.isHarmless
    const rule =
      findEndingRule(body) ??
      (EXCEPTION_LINE.test(body.slice(0, 300)) ? OTHER_EXCEPTION : undefined)
    if (!rule) return false
    if (!traceback.isHarmless) this.fail(rule, body, traceback.lines.slice(-EVIDENCE_LINES), offset)
    this.state.isChained = false
    return true
  }

  private fail(
    { ending, weight }: Pick<EndingRule, 'ending' | 'weight'>,
    line: string,
    before: string[],
    offset: number,
  ): void {
    const { digest } = this.placer.recorder
    const cause = shortened(line.trim())
    const evidence: Evidence = { ending, weight, cause, lines: [...before, cause], offset }
    // Once training is done, ranks that part untidily have not failed it.
    if (digest.completion && weight === MESSENGER && /by peer|BrokenPipe/.test(line)) return
    noteFailure(this.placer.state.interruption, ending, digest.lastTime)
    if (!this.placer.state.hasBegun) this.noteFailedStart()
    if (!digest.failure) this.placer.state.movesSinceFailure = 0
    if (explainsMore(evidence, digest.failure, this.state.isChained)) digest.failure = evidence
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
