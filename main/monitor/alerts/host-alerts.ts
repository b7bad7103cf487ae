// Which hosts may be given the webhooks' URLs, and what they are given for a run.
import { DEFAULT_SILENCE_SECONDS, describeHostProblem, type AlertingHost } from '@shared/alerts'
import type { Handlers } from '@shared/contract'
import { UsageError } from '@shared/errors'
import { isLive } from '@shared/model'
import type { Catalog } from '../../catalog/catalog'
import { unlessUnreachable } from '../../hosts/host'
import type { Hosts } from '../../hosts/hosts'
import type { LaunchRequest } from '../../hosts/run-folder'
import type { Webhooks } from './webhooks'

const messages = () => import('./host-messages')
const folders = () => import('../../hosts/alerts/alert-folder')

export class HostAlerts {
  readonly handlers: Pick<Handlers, 'alerts.hosts' | 'alerts.allowHost' | 'alerts.denyHost'> = {
    'alerts.hosts': () => this.catalog.hosts.alerting(),
    'alerts.allowHost': ({ host, silenceSeconds }) => this.allow(host, silenceSeconds),
    'alerts.denyHost': async ({ host }) => {
      if (!this.permissionOf(host)) throw new UsageError(`${host} does not send alerts.`)
      this.catalog.hosts.setAlerting(host, null)
      await this.revoke((name) => name === host)
      return null
    },
  }

  constructor(
    private readonly catalog: Catalog,
    private readonly hosts: Hosts,
    private readonly webhooks: Webhooks,
    private readonly warn: (text: string) => void,
  ) {}

  /** Undefined unless the host is allowed, and there is a webhook. */
  async forLaunchOn(host: string): Promise<LaunchRequest['alertsFor']> {
    const permission = this.permissionOf(host)
    const webhooks = permission ? this.webhooks.usable(this.warn) : []
    if (!permission || webhooks.length === 0) return undefined
    if (permission.problem) this.warn(describeHostProblem(permission))
    const { filesForRun } = await messages()
    const { mutedAlerts } = this.catalog.preferences.settings()
    return (run) => ({
      files: filesForRun(webhooks, { ...run, host }, mutedAlerts),
      silenceSeconds: permission.silenceSeconds,
    })
  }

  /** Takes the URLs back from the live runs of these hosts. Without `webhooks`, all of them. */
  async revoke(isMeant: (host: string) => boolean, webhooks?: string[]): Promise<void> {
    const { AlertFolder } = await folders()
    const { runs } = this.catalog
    const live = runs.needingFollower().flatMap((id) => runs.get(id) ?? [])
    await Promise.all(
      live.map(async ({ summary: { host, name, state }, observation: { alertFolder } }) => {
        if (!alertFolder || !isLive(state) || !isMeant(host)) return
        await new AlertFolder(this.hosts.get(host), alertFolder)
          .revoke(webhooks)
          .catch(unlessUnreachable(null))
          .catch(() =>
            this.warn(`${host} cannot be reached, so it keeps the URL until ${name} ends.`),
          )
      }),
    )
  }

  private permissionOf(host: string): AlertingHost | undefined {
    return this.catalog.hosts.alerting().find((one) => one.host === host)
  }

  /** The permission is kept even if the test fails, since a way out may be opened later. */
  private async allow(host: string, silence: number | undefined): Promise<AlertingHost> {
    const webhooks = this.webhooks.usable(this.warn)
    if (webhooks.length === 0) throw new UsageError('Add a webhook first, for the host to send to.')
    const [{ testWayOut }, { filesForTest }] = await Promise.all([folders(), messages()])
    const problem = await testWayOut(await this.hosts.connected(host), filesForTest(webhooks, host))
    const silenceSeconds =
      silence ?? this.permissionOf(host)?.silenceSeconds ?? DEFAULT_SILENCE_SECONDS
    this.catalog.hosts.setAlerting(host, { silenceSeconds, problem })
    return this.permissionOf(host)!
  }
}
