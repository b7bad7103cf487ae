// Answers the components' requests from the report's own data. It must be the first module of the page.
import { gunzipSync, strFromU8 } from 'fflate'
import { BRIDGE_GLOBAL, type Bridge } from '@shared/bridge'
import type { Handlers } from '@shared/contract'
import { heatMapOf } from '@shared/heat-map'
import type { Curve, DrawnAxis } from '@shared/model'
import { REPORT_ELEMENT, type Report } from '@shared/report'
import { bytesOf } from '../ui/base64'

export const report: Report = JSON.parse(
  strFromU8(gunzipSync(bytesOf(document.getElementById(REPORT_ELEMENT)!.textContent!))),
)

const identityOf = (run: string, key: string, axis: DrawnAxis) => JSON.stringify([run, key, axis])
const curves = new Map(report.curves.map((one) => [identityOf(one.run, one.key, one.axis), one]))
const curveOf = (run: string, key: string, axis: DrawnAxis): Curve =>
  curves.get(identityOf(run, key, axis)) ?? { run, key, traces: [], restarts: [] }

const handlers: Partial<Handlers> = {
  'series.curves': ({ curves: wanted, axis }) =>
    wanted.map(({ run, key }) => curveOf(run, key, axis)),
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
