// Lets the evaluator, which never waits, ask hosts what they have told.
import { NOTHING_TOLD, type HostReport } from './host-reports'

const ASK_AGAIN_MS = 2000
/** After this long without an answer, an alert that may come twice is better than none. */
const GIVE_UP_MS = 180_000

interface Question {
  /** What was asked about. An answer about anything else is of no use. */
  subject: string
  firstAskedAt: number
  askedAt: number
  isOpen: boolean
  report: HostReport | null
}

export class HostQuestions {
  readonly byRun = new Map<string, Question>()

  /** Undefined if there is no question about the run. */
  isReady(run: string, now: number): boolean | undefined {
    const question = this.byRun.get(run)
    if (!question) return undefined
    const isTime = Math.abs(now - question.askedAt) >= ASK_AGAIN_MS
    return !question.isOpen && (question.report !== null || isTime)
  }

  /** The answer, if it has come. Otherwise it asks, and the caller comes back when `isReady`. */
  take(
    run: string,
    subject: string,
    now: number,
    ask: () => Promise<HostReport | null>,
  ): HostReport | null {
    const last = this.byRun.get(run)
    const same = last?.subject === subject ? last : undefined
    if (same && (same.report || now - same.firstAskedAt > GIVE_UP_MS)) {
      this.byRun.delete(run)
      return same.report ?? NOTHING_TOLD
    }
    const firstAskedAt = same?.firstAskedAt ?? now
    const question: Question = { subject, firstAskedAt, askedAt: now, isOpen: true, report: null }
    this.byRun.set(run, question)
    void ask()
      .catch(() => null)
      .then((report) => Object.assign(question, { isOpen: false, report }))
    return null
  }
}
