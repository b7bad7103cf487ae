import type { Question } from '@shared/hosts'
import type { Answer, AskUser } from '../../hosts/ssh/answers'

/** A server gives up on a login after two minutes. */
const TIMEOUT_MS = 120_000

/** The login questions that wait for a page to answer them. */
export class Questions {
  private readonly open = new Map<
    number,
    { question: Question; settle(answer: Answer | null): void }
  >()
  private lastId = 0

  constructor(private readonly onChange: () => void) {}

  readonly ask: AskUser = (question, signal) =>
    new Promise((resolve) => {
      const id = ++this.lastId
      const timer = setTimeout(() => this.answer(id, null), TIMEOUT_MS).unref()
      const settle = (answer: Answer | null) => {
        clearTimeout(timer)
        resolve(answer)
      }
      signal.addEventListener('abort', () => this.answer(id, null))
      this.open.set(id, { question: { ...question, id }, settle })
      this.onChange()
    })

  list(): Question[] {
    return [...this.open.values()].map(({ question }) => question)
  }

  answer(id: number, answer: Answer | null): void {
    this.open.get(id)?.settle(answer)
    if (this.open.delete(id)) this.onChange()
  }
}
