// The requests that start and stop runs.
import type { Handlers } from '@shared/contract'
import { STATE_WORDS } from '@shared/display'
import { UsageError } from '@shared/errors'
import {
  DEFAULT_GRACE_SECONDS,
  isLive,
  LOCAL,
  type RunDetail,
  type RunSummary,
} from '@shared/model'
import type { Host } from '../../hosts/host'
import type { LaunchRequest } from '../../hosts/run-folder'
import { detailOf } from '../../insight/run-detail'
import { openSource } from '../../sources/open-source'
import { sourceType } from '../../sources/registry'
import type { MonitorParts } from '../parts'
import { objectionToResume } from '../runs/resuming'
import { withView } from '../runs/stored-run'

const launching = () => import('../runs/launching')

export function controlHandlers(parts: MonitorParts) {
  const { home, catalog, hosts, boards, followers, importer, ingest } = parts

  async function start(host: Host, request: LaunchRequest): Promise<RunDetail> {
    const id = (await importer.add(host, await host.launch(request), {}, {}))[0]!
    catalog.alerts.watchFromStart(id)
    if (host.name !== LOCAL) importer.noteRemoteLaunch(id, request.resumes)
    ingest.adopt()
    await followers.settle(id)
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
      const { env = {}, tags = [], facts = {}, project, watch, recordsCode, resume } = rest
      const earlier = resume === undefined ? undefined : await resumable(resume)
      const host = await hosts.connected(hostName)
      const { wordsOfLine } = await launching()
      const words =
        typeof command === 'string' ? wordsOfLine(command, await host.userShell()) : command
      const labels = { name: name || earlier?.name, tags, facts, project }
      const request = {
        command: words,
        cwd: cwd || '~',
        setup,
        env,
        watch,
        recordsCode,
        resumes: earlier?.id,
      }
      return start(host, { ...request, ...labels })
    },

    'runs.startDemo': async () => start(hosts.local, (await launching()).demoRequest(home)),

    async 'runs.stop'({ run, graceSeconds = DEFAULT_GRACE_SECONDS }) {
      const { id, host, source } = catalog.runs.resolve(run).summary
      if (sourceType(source.kind).files === 'host') await hosts.connected(host)
      await followers.settle(id)
      const { summary, locator } = catalog.runs.get(id)!
      if (!isLive(summary.state))
        throw new Error(
          `${summary.name} is not running; its state is ${STATE_WORDS[summary.state].toLowerCase()}.`,
        )
      if (!summary.canStop)
        throw new Error(
          `Stepwatch only reads the files of ${summary.name}, and knows no process to stop.`,
        )
      const opened = await openSource(hosts, boards, locator)
      await opened.stop(graceSeconds, catalog.streams.ofRun(id), () =>
        followers.noteStop(id, { at: Date.now(), graceSeconds }),
      )
      await followers.settle(id)
      return null
    },
  } satisfies Partial<Handlers>
}
