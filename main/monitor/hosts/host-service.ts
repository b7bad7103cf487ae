// The requests about hosts: saving them, connecting, finding their trainers, and tunnels.
import { existsSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { isDeepStrictEqual } from 'node:util'
import pLimit from 'p-limit'
import type { Handlers, Payload, PushedEvent } from '@shared/contract'
import { messageOf, UsageError } from '@shared/errors'
import type { HostInfo, HostLoad, SavedHost, TunnelSpec } from '@shared/hosts'
import { LOCAL } from '@shared/model'
import type { Catalog } from '../../catalog/catalog'
import { checkHostName, plainHost, splitPort, type Hosts, type Trial } from '../../hosts/hosts'
import { Tunnel } from '../../hosts/tunnel'
import { isSchedulerPrefix } from '../../sources/registry'
import type { Questions } from './questions'

type HostRequest = Extract<keyof Handlers, `hosts.${string}` | `tunnels.${string}`>

const UNMEASURED: HostLoad = { cores: null, cpu: null, memory: null, disk: null }

/** ssh only warns of a missing key, and then fails for a reason that seems to be another. */
function checkIdentityFile(path: string): string {
  const file = path.replace(/^~(?=[\\/])/, () => homedir())
  if (existsSync(file) && statSync(file).isFile()) return path
  throw new UsageError(`There is no key file ${path}.`)
}

const targetOf = ({ host, node, port }: TunnelSpec) =>
  JSON.stringify([host, node?.toLowerCase() ?? 'localhost', port])

export class HostService {
  readonly handlers: Pick<Handlers, HostRequest>
  private readonly tunnels = new Map<number, Tunnel>()
  /** Tunnels open one at a time, so that the same one never opens twice. */
  private readonly inTurn = pLimit(1)
  private localLoad: HostLoad | null = null
  private savedHosts: string | undefined

  constructor(
    private readonly catalog: Catalog,
    private readonly hosts: Hosts,
    questions: Questions,
    private readonly emit: (event: PushedEvent) => void,
  ) {
    this.handlers = {
      'hosts.list': async ({ measures }) => ({
        hosts: await Promise.all(
          [LOCAL, ...catalog.hosts.names()].map((name) => this.describe(name, measures)),
        ),
        aliases: (await import('../../hosts/ssh/ssh-config')).configAliases(),
        questions: questions.list(),
      }),
      'hosts.add': (settings) => this.add(settings),
      'hosts.connect': async ({ host }) => {
        await hosts.connected(host)
        return this.describe(host, true)
      },
      'hosts.remove': ({ host }) => this.remove(host),
      'hosts.answer': ({ question, text, remember = false }) => {
        questions.answer(question, text === null ? null : { text, remember })
        return null
      },
      'hosts.giveUpIfSilent': ({ seconds }) => {
        for (const link of hosts.links()) link.giveUpIfSilent(seconds * 1000)
        return null
      },
      'hosts.findTrainers': async ({ host }) => (await this.connected(host)).findTrainers(),
      'hosts.followPane': async ({ host, pane }) => ({
        path: await (await this.connected(host)).followPane(pane),
      }),
      'tunnels.open': async ({ host, port, node = null, localPort = null, isSaved = true }) => {
        await this.connected(host)
        const wanted = { host, node: node && checkHostName(node), port, localPort }
        const spec = await this.inTurn(() => this.tunnelTo(wanted, isSaved))
        this.emit({ type: 'hostsChanged' })
        return spec
      },
      'tunnels.close': ({ localPort }) => this.closeTunnel(localPort),
    }
  }

  async reopenTunnels(): Promise<void> {
    // A port that is taken is most likely this very tunnel, in another Stepwatch.
    for (const spec of this.catalog.hosts.tunnels())
      await this.inTurn(() => this.openTunnel(spec)).catch(() => {})
  }

  /** Another process may have added, changed, reached or removed a host. */
  applyChangesOfOthers(): void {
    const { hosts } = this.catalog
    for (const link of this.hosts.links()) link.applyChangesOfOthers()
    for (const [localPort, { spec }] of this.tunnels)
      if (!hosts.get(spec.host)) this.closeTunnel(localPort)
    const saved = JSON.stringify(hosts.names().map((name) => hosts.get(name)?.settings))
    if (saved !== (this.savedHosts ?? saved)) this.emit({ type: 'hostsChanged' })
    this.savedHosts = saved
  }

  /** Another process may have saved a host since. A link that fails retries by itself. */
  connectSaved(): void {
    for (const name of this.catalog.hosts.names()) {
      const { link } = this.hosts.remote(name)
      link.session().catch(() => {})
    }
  }

  close(): void {
    for (const tunnel of this.tunnels.values()) tunnel.close()
  }

  private async connected(name: string) {
    const host = this.hosts.remote(name)
    await this.hosts.connected(name)
    return host
  }

  private async describe(name: string, measures = false): Promise<HostInfo> {
    const saved = this.catalog.hosts.get(name)
    const link = this.hosts.linkOf(name)
    const isOnline = this.hosts.isOnline(name)
    const load =
      measures && isOnline
        ? await this.hosts
            .get(name)
            .load()
            .catch(() => null)
        : null
    if (load && saved) this.catalog.hosts.remember(name, { load, lastSeenAt: Date.now() })
    if (load && name === LOCAL) this.localLoad = load
    const lastLoad = name === LOCAL ? this.localLoad : saved?.memory.load
    const refusal = saved?.memory.refusal ?? null
    return {
      ...(saved?.settings ?? plainHost(name)),
      state: isOnline ? 'online' : (link?.state ?? (refusal ? 'needsLogin' : 'idle')),
      problem: link ? link.problem : refusal,
      via: link?.current?.transport.kind ?? null,
      lastSeenAt: isOnline ? Date.now() : (saved?.memory.lastSeenAt ?? null),
      load: load ?? (lastLoad ? { ...UNMEASURED, ...lastLoad } : null),
      tunnels: this.catalog.hosts
        .tunnels()
        .filter(({ host }) => host === name)
        .map((spec) => ({
          ...spec,
          problem: this.tunnels.has(spec.localPort)
            ? this.tunnels.get(spec.localPort)!.problem
            : 'It is not open in this Stepwatch; its port may be in use.',
        })),
    }
  }

  /** A new host is kept even if it cannot be reached now. A saved one changes only to settings that work. */
  private async add({
    name: typedName,
    destination,
    port,
    identityFile,
    transport = 'auto',
    onlyIfReached = false,
  }: Payload<'hosts.add'>): Promise<HostInfo> {
    const target = splitPort(destination || typedName)
    const name = destination ? typedName : target.destination
    if (port && target.port && port !== target.port)
      throw new UsageError(`Two ports were given, ${target.port} and ${port}.`)
    if (name === LOCAL || isSchedulerPrefix(name) || name.includes(':'))
      throw new UsageError(`A host cannot be called "${name}".`)
    const settings = {
      name: checkHostName(name),
      destination: checkHostName(target.destination),
      port: port ?? target.port,
      identityFile: identityFile ? checkIdentityFile(identityFile) : null,
      transport,
    }
    const trial = this.hosts.trial(settings)
    const problem = await trial.link.connect().then(() => null, messageOf)
    const saved = this.catalog.hosts.get(name)?.settings
    // With the same settings, a refusal is news of the saved host, and must stop its retries.
    const mayKeepFailure = saved
      ? isDeepStrictEqual(saved, settings) && !this.hosts.isOnline(name)
      : !onlyIfReached
    try {
      if (problem === null || mayKeepFailure) this.save(settings, trial)
      else trial.discard()
    } catch (error) {
      trial.discard()
      throw error
    }
    this.emit({ type: 'hostsChanged' })
    return { ...(await this.describe(name, problem === null)), state: trial.link.state, problem }
  }

  private save(settings: SavedHost, trial: Trial): void {
    this.catalog.database.write(() => {
      // The webhooks were entrusted to a machine, and not to its name.
      const { destination, port } = this.catalog.hosts.get(settings.name)?.settings ?? settings
      if (destination !== settings.destination || port !== settings.port)
        this.catalog.hosts.setAlerting(settings.name, null)
      this.catalog.hosts.save(settings)
      // Their followers hold the connection that is being replaced.
      for (const run of this.catalog.runs.changedAfter(-1))
        if (run.host === settings.name) this.catalog.leases.revoke(run.id)
    })
    trial.adopt()
  }

  private remove(name: string): null {
    if (!this.catalog.hosts.get(name)) throw new Error(`There is no saved host "${name}".`)
    for (const { host, localPort } of this.catalog.hosts.tunnels())
      if (host === name) this.closeTunnel(localPort)
    this.catalog.database.write(() => this.catalog.hosts.remove(name))
    this.hosts.disconnect(name)
    this.emit({ type: 'hostsChanged' })
    return null
  }

  /** Gives the tunnel that leads there already, unless another local port is asked for. */
  private async tunnelTo(wanted: TunnelSpec, isSaved: boolean): Promise<TunnelSpec> {
    const fits = (spec: TunnelSpec) =>
      targetOf(spec) === targetOf(wanted) && (wanted.localPort ?? spec.localPort) === spec.localPort
    const open = [...this.tunnels].find(([localPort, { spec }]) => fits({ ...spec, localPort }))
    const spec = { ...wanted, localPort: open?.[0] ?? (await this.openTunnel(wanted)) }
    if (!isSaved) return spec
    // A saved one that could not be reopened gives way to this.
    for (const { localPort } of this.catalog.hosts.tunnels().filter(fits))
      if (!this.tunnels.has(localPort)) this.catalog.hosts.removeTunnel(localPort)
    this.catalog.hosts.saveTunnel(spec)
    return spec
  }

  private async openTunnel(spec: TunnelSpec): Promise<number> {
    const tunnel = new Tunnel(
      () => this.hosts.remote(spec.host),
      spec,
      (text) => this.emit({ type: 'warning', text }),
    )
    const localPort = await tunnel.open()
    this.tunnels.set(localPort, tunnel)
    return localPort
  }

  private closeTunnel(localPort: number): null {
    this.tunnels.get(localPort)?.close()
    this.tunnels.delete(localPort)
    this.catalog.hosts.removeTunnel(localPort)
    this.emit({ type: 'hostsChanged' })
    return null
  }
}
