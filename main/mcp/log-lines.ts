import type { Ask } from '../cli/client'
import { maskData } from '../model/secrets/masking'

/** A private key is known by its first line, which may lie well before the wanted ones. */
const ROWS_BEFORE = 200

/** The rows of a log from `from` up to `to`, with their secrets masked. */
export async function maskedRows(ask: Ask, log: number, from: number, to: number) {
  const start = Math.max(0, from - ROWS_BEFORE)
  const { rows } = await ask('logs.page', { log, from: start, count: to - start })
  return maskData(rows).slice(Math.max(0, from) - start)
}

export async function lastRows(ask: Ask, log: number, count: number): Promise<string[]> {
  const { total } = await ask('logs.page', { log, from: 0, count: 0 })
  return maskedRows(ask, log, total - count, total)
}
