// The requests for a run's points.
import type { Handlers, Payload } from '@shared/contract'
import { heatMapOf } from '@shared/heat-map'
import { ROLES } from '@shared/model'
import { packCurves } from '@shared/packed-curves'
import type { Catalog } from '../../catalog/catalog'
import { FUNCTIONS } from '../../insight/expressions/arithmetic'
import { FormulaError } from '../../insight/expressions/syntax'
import { RunView } from '../../insight/run-view'
import { thinPoints } from '../../insight/series/curves'
import { KeptViews } from '../runs/kept-views'
import { viewOf } from '../runs/stored-run'

/** The formula, with a mark under the place of the mistake. */
function pointedAt(formula: string, { problem: { text, from, to } }: FormulaError): Error {
  const isPlainKey = from === 0 && to >= formula.length
  if (isPlainKey) return new Error(text)
  return new Error(`${text}\n  ${formula}\n  ${' '.repeat(from)}${'^'.repeat(to - from)}`)
}

export function seriesHandlers(catalog: Catalog) {
  const { database, runs } = catalog
  const views = new KeptViews(catalog)

  const curvesOf = ({ curves, axis, range, columns }: Payload<'series.curves'>) =>
    database.read(() =>
      curves.map(({ run, key }) => views.of(run).curve(key, axis, range, columns)),
    )

  return {
    'series.points': ({ run, key, axis, range, limit = Infinity }) =>
      database.read(() => {
        const view = viewOf(catalog, runs.resolve(run))
        try {
          const all = view.points(key, axis)
          const [from, to] = [range?.[0] ?? -Infinity, range?.[1] ?? Infinity]
          const points = range ? all.points.filter(([x]) => x >= from && x <= to) : all.points
          if (points.length <= limit) return { ...all, points }
          return { ...all, points: thinPoints(points, limit), reducedFrom: points.length }
        } catch (error) {
          if (!(error instanceof FormulaError)) throw error
          const named = view.stored.expressions().find(({ name }) => name === key)
          // The mistake may as well be in the series that is asked for as the axis.
          if (view.find(key)) throw new Error(error.message, { cause: error })
          throw pointedAt(named?.formula ?? key, error)
        }
      }),

    'series.curves': curvesOf,
    'series.packedCurves': (request) => packCurves(curvesOf(request)),

    'series.heatMap': ({ run, keys, axis, range, columns }) =>
      database.read(() => {
        const view = views.of(run)
        return heatMapOf(
          keys,
          range,
          columns,
          (key, own, width) => view.curve(key, axis, own, width).traces,
        )
      }),

    'expressions.check': ({ run, formula, name }) =>
      database.read(() => {
        const { stored } = views.of(run)
        const others = stored.expressions().filter((one) => one.name !== name)
        const expressions = () => (name ? [...others, { name, formula }] : others)
        const view = name ? new RunView({ ...stored, expressions }) : views.of(run)
        if (name && (FUNCTIONS.has(name) || name === 'step' || ROLES.some((role) => role === name)))
          return { text: `"${name}" has a meaning already. Choose another name.`, from: 0, to: 0 }
        if (name && view.metrics.some(({ key }) => key === name))
          return { text: `This run has a series "${name}" already.`, from: 0, to: 0 }
        try {
          view.metric(name || formula)
          return null
        } catch (error) {
          if (error instanceof FormulaError) return error.problem
          throw error
        }
      }),
  } satisfies Partial<Handlers>
}
