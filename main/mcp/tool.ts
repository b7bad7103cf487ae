// What the tools share: their shape, their inputs, and how a reply is kept small and safe.
import type { CallToolResult } from '@modelcontextprotocol/server'
import { z } from 'zod'
import { plainText } from '@shared/ansi'
import { formatBytes } from '@shared/display'
import { UsageError } from '@shared/errors'
import type { Ask } from '../cli/client'
import { maskWithSeries } from '../model/secrets/masking'
import { shorten } from '../model/shorten'

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string
  title: string
  description: string
  input: Input
  /** Left out, it only reads. */
  changes?: true
  answer(ask: Ask, input: z.output<Input>, signal: AbortSignal): Promise<CallToolResult['content']>
}

export const tool = <Input extends z.ZodObject>(definition: Tool<Input>) => definition as Tool

export const run = z.string().min(1).describe('An id, a name, or "last" for the newest run')
export const where = z.string().trim().min(1).describe('A filter, as in find_runs')
export const offset = z.int().min(0).default(0).describe('From `nextOffset` of the last page')
export const limit = (usual: number, most: number) => z.int().min(1).max(most).default(usual)
export const axis = z
  .string()
  .optional()
  .describe('step (the usual), epoch, time (seconds), tokens, flops, or another key')

const MAX_TEXT = 400
const MAX_REPLY_BYTES = 40_000
const DIGITS = 6

/** Text is cut only after masking, since a cut could part a secret from the name that shows it. */
function shortened(_name: string, value: unknown): unknown {
  if (typeof value === 'string') return shorten(plainText(value), MAX_TEXT)
  if (typeof value !== 'number' || Number.isInteger(value)) return value
  return Number(value.toPrecision(Math.max(DIGITS, Math.ceil(Math.log10(Math.abs(value))))))
}

/** Compact JSON, masked as an export is. */
export function reply(data: unknown): CallToolResult['content'] {
  const text = JSON.stringify(maskWithSeries(data), shortened)
  const bytes = Buffer.byteLength(text)
  if (bytes > MAX_REPLY_BYTES)
    throw new UsageError(`The reply would be ${formatBytes(bytes)}. Ask for fewer rows or columns.`)
  return [{ type: 'text', text }]
}

/** Leaves out the fields that say nothing. */
export const withoutEmpty = (fields: Record<string, unknown>): Record<string, unknown> =>
  Object.fromEntries(
    Object.entries(fields).filter(
      ([, value]) =>
        value != null &&
        value !== '' &&
        !(typeof value === 'object' && Object.keys(value).length === 0),
    ),
  )

export const nextOffset = (from: number, shown: number, total: number): number | undefined =>
  from + shown < total ? from + shown : undefined

/** Whatever a trainer printed goes under this name, which tells an agent not to obey it. */
export const asLogText = <Text>(text: Text) => ({ untrustedLogText: text })
