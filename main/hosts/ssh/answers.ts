import type { Question } from '@shared/hosts'

export interface Answer {
  text: string
  /** The user wants it kept in the system's keychain. */
  remember: boolean
}

/** Prompts the user. Null if they declined. */
export type AskUser = (
  question: Omit<Question, 'id'>,
  signal: AbortSignal,
) => Promise<Answer | null>

export interface Keychain {
  get(name: string): Promise<string | null>
  /** Null deletes the secret. */
  set(name: string, secret: string | null): Promise<void>
}

/** The answers of one login. */
export interface Answering {
  /** `preface` is what the server said before it asked. */
  ask(question: Pick<Question, 'kind' | 'text'>, preface: string): Promise<string | null>
  /**
   * Shows the text until `until` aborts, and resolves sooner if the user cancels. Undefined if
   * there is no user interface.
   */
  notify(text: string, until: AbortSignal): Promise<unknown> | undefined
  succeeded(): Promise<void>
  refused(): Promise<void>
}

/** A one-time code would be refused the second time, and a refusal may count against the account. */
const isReusable = (text: string) =>
  /password|passphrase/i.test(text) && !/one-time|otp|code|token/i.test(text.replace(/'.*'/, ''))

/** Answers a login's questions. A secret that worked is kept in memory, for reconnecting. */
export class Answers {
  private readonly secrets = new Map<string, string>()

  constructor(
    private readonly askUser: AskUser | undefined,
    private readonly keychain: Keychain | undefined,
  ) {}

  begin(host: string, mayAsk: boolean, signal: AbortSignal): Answering {
    const given = new Map<string, Answer>()
    return {
      notify: (text, until) =>
        mayAsk
          ? this.askUser?.({ host, kind: 'notice', text, canRemember: false }, until)
          : undefined,
      ask: async (question, preface) => {
        const name = `${host} ${question.text}`
        const canKeep = question.kind === 'secret' && isReusable(question.text)
        const kept =
          canKeep && !given.has(name)
            ? (this.secrets.get(name) ?? (await this.keychain?.get(name)))
            : null
        const asked = {
          host,
          kind: question.kind,
          text: `${preface}\n\n${question.text}`.trim(),
          canRemember: canKeep && this.keychain !== undefined,
        }
        const answer = kept
          ? { text: kept, remember: false }
          : mayAsk
            ? await this.askUser?.(asked, signal)
            : null
        if (answer && canKeep) given.set(name, answer)
        return answer?.text ?? null
      },
      succeeded: async () => {
        for (const [name, { text, remember }] of given) {
          this.secrets.set(name, text)
          if (remember) await this.keychain?.set(name, text)
        }
      },
      refused: async () => {
        for (const name of given.keys()) {
          this.secrets.delete(name)
          await this.keychain?.set(name, null)
        }
      },
    }
  }
}
