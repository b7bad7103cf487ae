// The requests that start and stop runs.
import type { Handlers } from '@shared/contract'
import { formatCount } from '@shared/display'
import { UsageError } from '@shared/errors'
import { LOCAL, type RunDetail, type RunSummary } from '@shared/model'
import type { Host } from '../../hosts/host'
import type { LaunchRequest } from '../../hosts/run-folder'
import { detailOf } from '../../insight/run-detail'
import { fitLabels } from '../../model/labels'
import { sourceType } from '../../sources/registry'
import { stopRulesText } from '../alerts/host-stop-rules'
import type { MonitorParts } from '../parts'
import { objectionToResume } from '../runs/resuming'
import { stopRun } from '../runs/stopping'
import { withView } from '../runs/stored-run'
import { dependenciesOf } from './queue'

const MAX_VARIABLES = 1000

const launching = () => import('../runs/launching')

export function controlHandlers(parts: MonitorParts) {
  const { home, catalog, hosts, followers, importer, ingest, hostAlerts, hostStopRules } = parts

  async function start(host: Host, request: LaunchRequest): Promise<RunDetail> {
    const id = (await importer.add(host, await host.launch(request), {}, {}))[0]!
    catalog.alerts.watchFromStart(id)
    if (host.name !== LOCAL) importer.noteRemoteLaunch(id, request.resumes)
    ingest.adopt()
    await followers.settle(id)
    await hostStopRules.update((run) => run === id)
    parts.keepWatched()
    return withView(catalog, id, (view) => detailOf(view, Date.now()))
  }

  async function resumable(reference: string): Promise<RunSummary> {
    const { id } = catalog.runs.resolve(reference).summary
    await followers.settle(id)
    const record = catalog.runs.get(id)!
    const objection = objectionToResume(record)
    if (objection) throw new UsageError(objection)
    return record.summary
  }

  return {
    async 'runs.checkResume'({ run }) {
      await importer.findLaunched()
      await resumable(run)
      return null
    },

    async 'runs.start'({ command, host: hostName = LOCAL, cwd, setup, name, ...rest }) {
      if (setup && hostName === LOCAL)
        throw new UsageError(
          'A set-up line is for remote hosts. Here, put it before the command, with &&.',
        )
      const {
        env = {},
        tags = [],
        facts = {},
        project,
        watch,
        recordsCode,
        resume,
        stopOn = [],
      } = rest
      if (Object.keys(env).length > MAX_VARIABLES)
        throw new UsageError(`A run can be given at most ${formatCount(MAX_VARIABLES)} variables.`)
      const earlier = resume === undefined ? undefined : await resumable(resume)
      const host = await hosts.connected(hostName)
      const { wordsOfLine } = await launching()
      const words =
        typeof command === 'string' ? wordsOfLine(command, await host.userShell()) : command
      const { labels, warnings } = fitLabels({ name: name || earlier?.name, tags, project })
      const { scheduleOf } = await import('../../model/schedule-request')
      const after = await dependenciesOf(parts, rest.after ?? [], hostName)
      const rules = catalog.rules.ofRun(earlier?.id ?? '')
      const request = {
        schedule: scheduleOf(words, { ...rest, after, setup }),
        stopOn,
        stopRules: stopRulesText([...rules, ...stopOn]),
        alertsFor: hostName === LOCAL ? undefined : await hostAlerts.forLaunchOn(hostName),
        command: words,
        cwd: cwd || '~',
        setup,
        env,
        watch,
        recordsCode,
        resumes: earlier?.id,
      }
      const run = await start(host, { ...request, ...labels, facts })
      return { ...run, warnings: [...warnings, ...run.warnings] }
    },

    'runs.startDemo': async () => start(hosts.local, (await launching()).demoRequest(home)),

    async 'runs.stop'({ run, graceSeconds }) {
      const { id, host, source } = catalog.runs.resolve(run).summary
      if (sourceType(source.kind).files === 'host') await hosts.connected(host)
      await stopRun(parts, id, { graceSeconds })
      return null
    },
  } satisfies Partial<Handlers>
}
