// The schemas that the payloads of requests are made of.
import { z } from 'zod'
import { COMPARED_BY, DIRECTIONS, MAX_COMPARED } from './comparison'
import { RULE_SIDES } from './findings'
import { MAX_PROJECT_LENGTH } from './labels'
import { FACT_KEYS, PLAIN_AXES } from './model'
import { RUN_FIELDS } from './run-table'

const withoutNul = (longest: number) =>
  z
    .string()
    .max(longest)
    .refine((value) => !value.includes('\0'), 'must not hold a NUL character')
export const text = withoutNul(32_768)
/** A word of a command, which may be a whole script. */
export const argument = withoutNul(2 * 1024 ** 2)
export const word = text.min(1)
export const count = z.number().int().nonnegative()
export const nothing = z.object({})
/** An id, a unique prefix of one, a name, or `last`. */
export const run = text
/** A run's whole id. */
export const id = word
export const upload = z.string().regex(/^[0-9a-f]{8,32}$/)
export const log = count
/** A saved host, an alias of the SSH config, `user@host`, or `local`. */
export const host = text
export const project = text.trim().max(MAX_PROJECT_LENGTH)
/** Their limits depend on the tags that the run has, so the handler checks them. */
export const tags = z.array(text.trim().min(1, 'A tag cannot be empty.'))
export const port = count.min(1).max(65_535)
export const facts = z.partialRecord(z.enum(FACT_KEYS), z.union([z.number(), text]))
export const axis = z.union([z.enum(PLAIN_AXES), z.templateLiteral(['series:', z.string()])])
export const drawnAxis = z.union([axis, z.templateLiteral(['log:', axis])])
/** A null end is that of the data. */
export const range = z.tuple([z.number().nullable(), z.number().nullable()]).nullable()
export const curves = z.object({
  curves: z.array(z.object({ run, key: word })).max(2000),
  axis: drawnAxis,
  range,
  columns: count.min(1).max(8000),
})
export const runs = z.array(run).min(1)
export const column = z.union([
  z.enum(RUN_FIELDS),
  z.templateLiteral([z.enum(['setting', 'result', 'last', 'best']), ':', z.string()]),
])
/** Without `runs`, all that the filter lets through. */
export const table = z.object({
  runs: z.array(run).optional(),
  filter: text.optional(),
  /** Narrows the filter's runs to one project. */
  project: project.optional(),
  columns: z.array(column).max(200).optional(),
  sort: z.object({ column, isDescending: z.boolean() }).optional(),
  groupBy: column.optional(),
  /** A metric, by role or key: each row then says which of its series draws it. */
  charted: word.optional(),
  /** Only so many rows of each group get their cells. */
  filledRows: count.optional(),
  /** Only so many rows are sent, of all groups together. A page asks for others as they come into view. */
  firstRows: count.optional(),
})
export const logCursor = z.object({ run: count, log: count, row: count })
export const pattern = z.object({ name: word.max(80), template: word.max(200) })
/** The first run is the baseline. */
export const comparison = z.object({
  runs: runs.max(MAX_COMPARED),
  axis: axis.optional(),
  at: z.number().optional(),
  by: z.enum(COMPARED_BY).optional(),
  metric: word.optional(),
  groupsSeeds: z.boolean().optional(),
  /** Groups made by hand, which outrank those found from the settings. */
  groups: z.array(z.object({ name: word.max(200), runs })).optional(),
  directions: z.record(word, z.enum(DIRECTIONS)).optional(),
  limit: count.optional(),
})
export const threshold = z.object({
  kind: z.undefined().optional(),
  metric: text.trim().min(1),
  side: z.enum(RULE_SIDES),
  value: z.number(),
  points: count.min(1).optional(),
})
export const onNaN = z.object({ kind: z.literal('nan') })
export const onStall = z.object({ kind: z.literal('stall'), seconds: count.min(1) })
/** Without `run`, for all runs. */
export const ruleScope = { run: run.optional(), stops: z.boolean().optional() }
/** What a launch and a submission both take. */
export const launch = {
  cwd: text.optional(),
  name: text.optional(),
  tags: z.array(word).optional(),
  facts: facts.optional(),
  project: project.optional(),
  /** The run that it continues as its next attempt. */
  resume: run.optional(),
  /** The runs that must succeed first. */
  after: z.array(run).max(1000).optional(),
  recordsCode: z.boolean().optional(),
}
export const slot = { kind: word.max(40), slot: count }
