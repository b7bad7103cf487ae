// Requests to the Hub: its token, its errors and its rate limit.
import { setMaxListeners } from 'node:events'
import { setTimeout as pause } from 'node:timers/promises'
import { codeOf, messageOf } from '@shared/errors'
import { REDACTED } from '@shared/model'
import { isObject, parseJson } from '../../formats/structured/json'
import { fetchByProxy } from '../../hosts/proxy'
import { backoffMs } from '../../model/backoff'
import { redactAndCut } from '../../model/secrets/redaction'
import { endpointOf, findToken, type Environment } from './account'
import type { AnswerCache } from './answer-cache'

const ANSWER_MS = 10_000
const RETRIES = 2
const BACKOFF = { firstMs: 500, factor: 3, longestMs: 1500 }
const TRANSIENT_STATUSES = new Set([408, 500, 502, 503, 504])
/** A rate limit that ends this soon is waited out; a longer one fails the request. */
const SHORT_LIMIT_MS = 5000
const UNSTATED_LIMIT_MS = 60_000
const LONGEST_LIMIT_MS = 3_600_000
const USER_KEPT_MS = 86_400_000
/** Anything shorter could be an ordinary word of an answer. */
const SHORTEST_TOKEN = 8

export class HubUnreachable extends Error {}

export class HubRefusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message)
  }
}

export const isRefusal = (error: unknown, ...statuses: number[]): boolean =>
  error instanceof HubRefusal && statuses.includes(error.status)

/** How long a 429 asks the client to wait. */
export function limitMsOf(headers: Headers): number {
  const reset = /\bt=(\d+)/.exec(headers.get('ratelimit') ?? '')?.[1]
  const after = headers.get('retry-after') ?? ''
  const afterMs = /^\d+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now()
  const statedMs = reset ? (Number(reset) + 1) * 1000 : afterMs
  if (Number.isNaN(statedMs)) return UNSTATED_LIMIT_MS
  return Math.min(Math.max(statedMs, 1000), LONGEST_LIMIT_MS)
}

/** Only its query is taken, so the next page is asked of the endpoint whatever host it names. */
function nextQuery(headers: Headers): string | null {
  const link = /<([^>]*)>[^<]*\brel="?next\b/.exec(headers.get('link') ?? '')?.[1] ?? ''
  return /\?[^#]+/.exec(link)?.[0] ?? null
}

interface Options {
  method?: 'POST'
  isAnonymous?: boolean
  signal?: AbortSignal
}

export class HubClient {
  readonly endpoint: string
  private readonly closing = new AbortController()
  private readonly tokens = new Set<string>()

  constructor(
    private readonly env: Environment,
    private readonly memo: AnswerCache,
  ) {
    this.endpoint = endpointOf(env)
    setMaxListeners(0, this.closing.signal)
  }

  /** The route has a tight limit of its own, so its answer is kept for as long as the token is. */
  async userName(): Promise<string> {
    const account = () => `${this.endpoint} ${findToken(this.env)}`
    const kept = this.memo.recall('user', account())?.value
    if (typeof kept === 'string') return kept
    const user = await this.get('/api/whoami-v2')
    if (!isObject(user) || typeof user.name !== 'string') throw this.strangeAnswer()
    this.memo.keep('user', account(), user.name, USER_KEPT_MS)
    return user.name
  }

  async get(path: string, options: Options = {}): Promise<unknown> {
    return (await this.json(path, options)).body
  }

  async post(path: string): Promise<void> {
    await this.text(path, { method: 'POST' })
  }

  async *pages(
    path: string,
    firstQuery = '',
  ): AsyncGenerator<{ items: unknown[]; isLast: boolean }> {
    const asked = new Set<string>()
    for (let query: string | null = firstQuery; query !== null && !asked.has(query);) {
      asked.add(query)
      const { body, headers } = await this.json(path + query, {})
      if (!Array.isArray(body)) throw this.strangeAnswer()
      query = nextQuery(headers)
      yield { items: body, isLast: query === null }
    }
  }

  /** Resolves once the headers of a good answer are there. The signal also ends its body. */
  async open(path: string, options: Options): Promise<Response> {
    for (let tries = 1; ; tries++) {
      await this.respectLimit(options.signal ?? this.closing.signal)
      const token = options.isAnonymous ? null : findToken(this.env)
      const response = await this.send(path, token, options)
      if (response.ok) return response
      if (response.status === 429)
        this.memo.keep('limit', this.endpoint, null, limitMsOf(response.headers))
      const refusal = await this.refusalOf(response)
      // The Hub's library renews a browser login's token, and writes it back.
      const isRenewed = response.status === 401 && token !== null && findToken(this.env) !== token
      if (tries === 3 || !(isRenewed || response.status === 429)) throw refusal
    }
  }

  private unreachable(error: unknown): HubUnreachable {
    const cause = error instanceof Error ? (error.cause ?? error) : error
    const reason = this.withoutTokens(codeOf(cause) ?? messageOf(cause))
    return new HubUnreachable(`${new URL(this.endpoint).host} cannot be reached (${reason}).`)
  }

  close(): void {
    this.closing.abort()
  }

  private async json(path: string, options: Options): Promise<{ body: unknown; headers: Headers }> {
    const { text, headers } = await this.text(path, options)
    const body = parseJson(this.withoutTokens(text))
    if (body === undefined) throw this.strangeAnswer()
    return { body, headers }
  }

  private async text(path: string, options: Options): Promise<{ text: string; headers: Headers }> {
    for (let tries = 0; ; tries++) {
      const request = new AbortController()
      const abort = () => request.abort(new Error('no answer'))
      const timer = setTimeout(abort, 3 * ANSWER_MS)
      this.closing.signal.addEventListener('abort', abort)
      try {
        this.closing.signal.throwIfAborted()
        const response = await this.open(path, { ...options, signal: request.signal })
        const text = await response.text().catch((error: unknown) => {
          throw this.unreachable(error)
        })
        return { text, headers: response.headers }
      } catch (error) {
        if (!isRefusal(error, ...TRANSIENT_STATUSES) || tries === RETRIES) throw error
        await pause(backoffMs(BACKOFF, tries), null, { signal: request.signal })
      } finally {
        clearTimeout(timer)
        this.closing.signal.removeEventListener('abort', abort)
      }
    }
  }

  /** On a redirect to another origin, fetch drops the Authorization header. */
  private async send(path: string, token: string | null, options: Options): Promise<Response> {
    if (token && token.length >= SHORTEST_TOKEN) this.tokens.add(token)
    const request = new AbortController()
    const { signal = this.closing.signal } = options
    const timer = setTimeout(() => request.abort(new Error('no answer')), ANSWER_MS)
    signal.addEventListener('abort', () => request.abort(signal.reason), { once: true })
    try {
      signal.throwIfAborted()
      const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {}
      const init = { method: options.method, headers, signal: request.signal }
      return await fetchByProxy(this.endpoint + path, init, this.env)
    } catch (error) {
      throw this.unreachable(error)
    } finally {
      clearTimeout(timer)
    }
  }

  private async respectLimit(signal: AbortSignal): Promise<void> {
    const until = this.memo.recall('limit', this.endpoint)?.until
    if (until === undefined) return
    if (until - Date.now() <= SHORT_LIMIT_MS)
      return pause(until - Date.now(), undefined, { signal })
    const time = new Date(until).toTimeString().slice(0, 8)
    throw new HubRefusal(429, `Hugging Face's rate limit is used up until ${time}.`)
  }

  private async refusalOf(response: Response): Promise<HubRefusal> {
    const { status, headers } = response
    const body = parseJson(await response.text().catch(() => ''))
    const stated = isObject(body) && typeof body.error === 'string' ? body.error : null
    const detail = headers.get('x-error-message') ?? stated ?? response.statusText
    const sentence = redactAndCut(this.withoutTokens(detail), 300).replace(/\.$/, '')
    const advice = status === 401 ? ' Check HF_TOKEN, or log in with: hf auth login' : ''
    return new HubRefusal(status, `Hugging Face answered ${status}: ${sentence}.${advice}`)
  }

  private strangeAnswer(): Error {
    return new Error(`${this.endpoint} does not answer as the Hub does.`)
  }

  /** A job's own command or environment may hold the very token, whatever it looks like. */
  private withoutTokens(text: string): string {
    return [...this.tokens].reduce((rest, token) => rest.replaceAll(token, REDACTED), text)
  }
}
