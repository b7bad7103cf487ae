// A project's own charts and named expressions. docs/charts.md describes them.
import { z } from 'zod'
import { PLAIN_AXES } from './model'

export const LAYOUT_VERSION = 1
export const CHART_WIDTHS = [1, 2, 3] as const
export const CHART_HEIGHTS = [1, 2] as const
export const MAX_FORMULA_LENGTH = 1000
export const EXPRESSION_NAME = {
  pattern: /^[\p{L}_][\p{L}\d_./]*$/u,
  rule: 'A name has letters, digits and _ . /, and begins with a letter.',
}

const id = z.string().min(1).max(80)
const label = z.string().trim().max(200)
const formula = z.string().trim().min(1).max(MAX_FORMULA_LENGTH)
/** A null end is that of the data. */
const limits = z.tuple([z.number().nullable(), z.number().nullable()])

/** What is left out follows the screen's own controls. */
const chart = z.object({
  id,
  title: label.optional(),
  /** Each a key, a role, a pattern with `*`, a `/regular expression/` or an expression. */
  metrics: z.array(formula).min(1).max(50),
  /** The id of the automatic chart whose place it takes. */
  replaces: z.string().max(400).optional(),
  view: z.enum(['lines', 'heatmap']).optional(),
  axis: z.union([z.enum(PLAIN_AXES), z.templateLiteral(['series:', z.string()])]).optional(),
  xRange: limits.optional(),
  yRange: limits.optional(),
  isLogX: z.boolean().optional(),
  isLogY: z.boolean().optional(),
  smoothing: z.number().min(0).max(1).optional(),
  /** In thirds of the page. */
  width: z.literal(CHART_WIDTHS).optional(),
  height: z.literal(CHART_HEIGHTS).optional(),
})

const expression = z.object({
  name: z.string().max(80).regex(EXPRESSION_NAME.pattern, EXPRESSION_NAME.rule),
  formula,
})

export const layoutSchema = z.object({
  sections: z.array(z.object({ id, name: label.min(1), charts: z.array(chart).max(200) })).max(50),
  expressions: z.array(expression).max(100),
})

/** Each names only what it changes, so that two windows keep each other's work. Null is the end. */
export const layoutChange = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('saveChart'), chart, section: id.optional() }),
  z.object({
    kind: z.literal('resizeChart'),
    ...chart.pick({ id: true, width: true, height: true }).shape,
  }),
  z.object({ kind: z.literal('moveChart'), id, section: id, before: id.nullable() }),
  z.object({ kind: z.literal('removeChart'), id }),
  z.object({ kind: z.literal('saveSection'), id, name: label.min(1) }),
  z.object({ kind: z.literal('moveSection'), id, before: id.nullable() }),
  z.object({ kind: z.literal('removeSection'), id }),
  z.object({ kind: z.literal('saveExpression'), expression }),
  z.object({ kind: z.literal('removeExpression'), name: z.string() }),
  z.object({ kind: z.literal('replace'), layout: layoutSchema }),
])

export type Layout = z.infer<typeof layoutSchema>
export type LayoutChange = z.infer<typeof layoutChange>
export type Section = Layout['sections'][number]
export type ChartSpec = z.infer<typeof chart>
export type NamedExpression = z.infer<typeof expression>
export type Limits = z.infer<typeof limits>

/** What is wrong with a formula, and which of its characters. */
export interface FormulaProblem {
  text: string
  from: number
  to: number
}
