// Puts together what raises alerts, sends them and enforces stop rules, for an app or the watcher.
import { findingsOf } from '../../insight/findings/findings'
import type { MonitorParts } from '../parts'
import { stopRun } from '../runs/stopping'
import type { EvaluatorOptions, RunReader } from './alert-evaluator'
import { Alerter } from './alerter'
import { HostReports } from './host-reports'
import { Outbox } from './outbox'
import { RuleEnforcer } from './rule-enforcer'

const TICK_MS = 1000
const HOST_RULES_MS = 15_000

export function startAlerting(parts: MonitorParts, options: EvaluatorOptions = {}): void {
  const { catalog, hosts, importer, followers, tasks, webhooks, hostStopRules, emit } = parts
  const { covers = () => true } = options
  const reports = new HostReports(catalog, hosts)
  const reader: RunReader = {
    findingsOf: (view, now) => findingsOf(view, view.overview(now), now),
    findLaunched: () => importer.findLaunched(),
    catchUp: (id) => followers.settle(id),
    settleWithHost: (record, hasStalled) => reports.settle(record, hasStalled),
  }
  const outbox = new Outbox(catalog, webhooks, (text) => emit({ type: 'warning', text }))
  const alerter = new Alerter(catalog, reader, outbox, emit, options)
  const enforcer = new RuleEnforcer(catalog, tasks, {
    covers,
    catchUp: reader.catchUp,
    stop: (run, stoppedBy) => stopRun(parts, run, { stoppedBy }),
  })

  void tasks.run(() => catalog.deliveries.hurry())
  tasks.every(TICK_MS, () => alerter.tick(Date.now()))
  tasks.every(TICK_MS, () => void tasks.run(() => outbox.send()))
  tasks.every(TICK_MS, () => enforcer.tick(Date.now()))
  tasks.every(HOST_RULES_MS, () => hostStopRules.update(covers))
}
