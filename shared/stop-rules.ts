// Rules as users type them: `nan`, `stall=30m`, `loss>10`.
import { UsageError } from './errors'
import type { Condition } from './findings'
import { parseTypedNumber } from './typed-number'

const UNIT_SECONDS: Record<string, number> = { '': 1, s: 1, m: 60, min: 60, h: 3600, d: 86_400 }

/** `90`, `90s`, `30m`, `1.5h`, in whole seconds. */
export function parseDuration(text: string): number {
  const [, amount = '', unit = ''] = /^([\d.,]+)\s*(s|m|min|h|d|)$/.exec(text.trim()) ?? []
  const seconds = Math.round((parseTypedNumber(amount) ?? 0) * UNIT_SECONDS[unit]!)
  if (seconds < 1) throw new UsageError('Write a length of time, such as 90s, 30m or 2h.')
  return seconds
}

export function parseCondition(text: string): Condition {
  if (/^\s*nan\s*$/i.test(text)) return { kind: 'nan' }
  const stall = /^\s*stall\s*[=>](.*)$/.exec(text)
  if (stall) return { kind: 'stall', seconds: parseDuration(stall[1]!) }
  const [, metric = '', sign, limit = ''] = /^(.*)([<>])(.*)$/.exec(text) ?? []
  const value = parseTypedNumber(limit)
  if (metric.trim() === '' || value === null)
    throw new UsageError("Write nan, stall=30m, or a metric with its limit, such as 'loss>10'.")
  return { metric: metric.trim(), side: sign === '>' ? 'above' : 'below', value, points: 1 }
}
