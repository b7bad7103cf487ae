import { UsageError } from '@shared/errors'
import type { SavedHost } from '@shared/hosts'
import { LOCAL } from '@shared/model'
import type { SavedHosts } from '../catalog/saved-hosts'
import type { Host } from './host'
import type { Home } from './local/home'
import { LocalHost } from './local/local-host'
import { Answers, type AskUser, type Keychain } from './ssh/answers'
import { Link } from './ssh/link'
import { SshHost } from './ssh/ssh-host'

/** A login with settings that are not saved yet. Until `adopt`, a saved host of that name is untouched. */
export interface Trial {
  link: Link
  /** Makes this the host's connection, once its settings are saved. */
  adopt(): void
  discard(): void
}

export interface HostsOptions {
  /** Left out where there is nobody to ask. */
  askUser?: AskUser
  keychain?: Keychain
  onChange(): void
}

/** A leading dash would be an option to ssh, and the rest may end up in a ProxyCommand. */
export function checkHostName(name: string): string {
  if (/^(?:\w[\w.@\\-]*@)?\w[\w.+:-]*$/.test(name)) return name
  throw new UsageError(`"${name}" is not a host. Use an alias of your SSH config, or user@host.`)
}

/** `host:22` or `[fe80::1]:22`. A bare IPv6 address has no port. */
export function splitPort(text: string): Pick<SavedHost, 'destination' | 'port'> {
  const [, destination, digits] = /^([^:]+|(?:[^:]+@)?\[.+\]):(\d+)$/.exec(text) ?? []
  if (!destination) return { destination: text, port: null }
  const port = Number(digits)
  if (port < 1 || port > 65_535) throw new UsageError(`"${digits}" is not a port.`)
  return { destination: destination.replace(/[[\]]/g, ''), port }
}

export const plainHost = (name: string): SavedHost => ({
  name,
  ...splitPort(name),
  identityFile: null,
  transport: 'auto',
})

/** The machines that this process talks to, by name. Each has at most one connection. */
export class Hosts {
  readonly local: Host
  private readonly remotes = new Map<string, SshHost>()
  private readonly trials = new Map<Link, SavedHost>()
  private readonly answers: Answers

  constructor(
    home: Home,
    private readonly saved: SavedHosts,
    private readonly options: HostsOptions,
  ) {
    this.local = new LocalHost(home)
    this.answers = new Answers(options.askUser, options.keychain)
  }

  get(name: string): Host {
    return name === LOCAL ? this.local : this.remote(name)
  }

  remote(name: string): SshHost {
    if (name === LOCAL) throw new UsageError('That needs another machine than this one.')
    let host = this.remotes.get(name)
    if (!host) {
      host = new SshHost(checkHostName(name), this.linkTo(name))
      this.remotes.set(name, host)
    }
    return host
  }

  /** Connects at the user's request, so the login may prompt. A host that is reached is saved. */
  async connected(name: string): Promise<Host> {
    if (name === LOCAL) return this.local
    try {
      await this.remote(name).link.connect()
    } catch (error) {
      // A mistyped name is not worth reconnecting to.
      if (!this.saved.get(name)) this.disconnect(name)
      throw error
    }
    if (!this.saved.get(name)) {
      this.saved.save(plainHost(name))
      this.saved.remember(name, this.remote(name).link.learnt)
      this.options.onChange()
    }
    return this.remote(name)
  }

  trial(settings: SavedHost): Trial {
    const { name } = settings
    const link = this.linkTo(name)
    this.trials.set(link, settings)
    return {
      link,
      adopt: () => {
        this.disconnect(name)
        this.trials.delete(link)
        this.saved.remember(name, link.learnt)
        this.remotes.set(name, new SshHost(name, link))
      },
      discard: () => {
        link.close()
        this.trials.delete(link)
      },
    }
  }

  /** Undefined if this process has not tried the host. */
  linkOf(name: string): Link | undefined {
    return this.remotes.get(name)?.link
  }

  isOnline(name: string): boolean {
    return name === LOCAL || this.linkOf(name)?.state === 'online'
  }

  links(): Link[] {
    return [...this.remotes.values()].map(({ link }) => link)
  }

  disconnect(name: string): void {
    this.linkOf(name)?.close()
    this.remotes.delete(name)
  }

  close(): void {
    for (const link of this.trials.keys()) link.close()
    for (const name of this.remotes.keys()) this.disconnect(name)
  }

  private linkTo(name: string): Link {
    const { saved } = this
    const forgotten = {
      refusal: `${name} is not a saved host. Add it to follow its runs again.`,
      timedOutAt: null,
      lastSeenAt: null,
    }
    const owner = {
      isSaved: () => saved.get(name) !== undefined,
      settings: () => this.trials.get(link) ?? saved.get(name)?.settings ?? plainHost(name),
      recall: () => saved.get(name)?.memory ?? forgotten,
      remember: (change: object) => this.trials.has(link) || saved.remember(name, change),
      onChange: this.options.onChange,
    }
    const link: Link = new Link(name, owner, this.answers)
    return link
  }
}
