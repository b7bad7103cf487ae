// Answers the components' requests from the report's own data. It must be the first module of the page.
import { gunzipSync, strFromU8 } from 'fflate'
import { BRIDGE_GLOBAL, type Bridge } from '@shared/bridge'
import { ColumnReducer } from '@shared/column-reducer'
import type { Handlers } from '@shared/contract'
import { heatMapOf } from '@shared/heat-map'
import type { Limits } from '@shared/layout'
import type { Curve, DrawnAxis, Trace } from '@shared/model'
import { packCurves } from '@shared/packed-curves'
import { REPORT_ELEMENT, type Report } from '@shared/report'
import { bytesOf } from '../ui/base64'

export const report: Report = JSON.parse(
  strFromU8(gunzipSync(bytesOf(document.getElementById(REPORT_ELEMENT)!.textContent!))),
)

const identityOf = (run: string, key: string, axis: DrawnAxis) => JSON.stringify([run, key, axis])
const curves = new Map(report.curves.map((one) => [identityOf(one.run, one.key, one.axis), one]))
const curveOf = (run: string, key: string, axis: DrawnAxis): Curve =>
  curves.get(identityOf(run, key, axis)) ?? { run, key, traces: [], restarts: [] }

/** Where many stretches share a pixel, their faint lines would add up to a solid band. */
function fittedTo(trace: Trace, range: Limits | null, columns: number): Trace {
  const { x, y, means } = trace
  if (x.length <= columns) return trace
  const reducer = new ColumnReducer(range?.[0] ?? x[0]!, range?.[1] ?? x.at(-1)!, columns)
  const isInside = (at: number) => at >= (range?.[0] ?? -Infinity) && at <= (range?.[1] ?? Infinity)
  x.forEach((at, index) =>
    isInside(at) ? reducer.addToShape(at, y[index]!, 0) : reducer.add(at, y[index]!, 0),
  )
  means.x.forEach(
    (at, index) => isInside(at) && reducer.addToMean(at, means.y[index]!, means.count[index]!),
  )
  return { ...trace, ...reducer.result(), nonFinite: trace.nonFinite }
}

const handlers: Partial<Handlers> = {
  'series.packedCurves': ({ curves: wanted, axis, range, columns }) =>
    packCurves(
      wanted.map(({ run, key }) => {
        const curve = curveOf(run, key, axis)
        return { ...curve, traces: curve.traces.map((trace) => fittedTo(trace, range, columns)) }
      }),
    ),
  'series.heatMap': ({ run, keys, axis, range, columns }) =>
    heatMapOf(keys, range, columns, (key) => curveOf(run, key, axis).traces),
  'media.list': ({ run, key, kind }) =>
    report.runs
      .find(({ id }) => id === run)
      ?.media.find((one) => one.key === key && one.kind === kind)?.items ?? [],
  'media.read': ({ hashes }) => report.contents.filter(({ hash }) => hashes.includes(hash)),
}

const bridge: Bridge = {
  async request(name, payload) {
    const handler = handlers[name]
    return handler
      ? { ok: true, reply: await handler(payload) }
      : { ok: false, error: 'A report cannot do that.' }
  },
  subscribe: () => () => {},
}
Object.assign(window, { [BRIDGE_GLOBAL]: bridge })
