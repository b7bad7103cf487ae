// The user's SSH config. OpenSSH itself resolves an alias, so Include, Match and tokens mean what they do to it.
import { execFile } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { homedir, userInfo } from 'node:os'
import { basename, dirname, join, resolve } from 'node:path'
import { promisify } from 'node:util'
import picomatch from 'picomatch'
import { codeOf } from '@shared/errors'
import type { SavedHost } from '@shared/hosts'
import { HostUnreachable } from '../host'

const MAX_INCLUDE_DEPTH = 8
const MAX_HOPS = 8

export type Destination = Pick<SavedHost, 'destination' | 'port' | 'identityFile'>

/** What `ssh -G` says of one machine on the way. */
export interface Hop {
  /** As the user wrote it. */
  label: string
  hostname: string
  port: number
  user: string
  identityFiles: string[]
  knownHostsFiles: string[]
  /** The name under which known_hosts has it. */
  knownAs: string
  option(name: string): string | undefined
}

const sshFolder = () => join(homedir(), '.ssh')
const withHome = (path: string) => path.replace(/^~(?=$|[\\/])/, () => homedir())

/** The words that name a destination to the system's ssh. */
export function destinationWords({ destination, port, identityFile }: Destination): string[] {
  const config = process.env.STEPWATCH_SSH_CONFIG
  return [
    ...(config ? ['-F', config] : []),
    ...(port ? ['-p', String(port)] : []),
    ...(identityFile ? ['-i', identityFile] : []),
    '--',
    destination,
  ]
}

/** OpenSSH's defaults, for a machine that has no ssh. */
function defaultOptions({ destination, port, identityFile }: Destination): string {
  const [hostname, user = userInfo().username] = destination.split('@').reverse()
  const keys = identityFile
    ? [identityFile]
    : ['id_ed25519', 'id_ecdsa', 'id_rsa'].map((name) => `~/.ssh/${name}`)
  const lines = [
    `hostname ${hostname}`,
    `user ${user}`,
    `port ${port ?? 22}`,
    'userknownhostsfile ~/.ssh/known_hosts',
  ]
  return [...lines, ...keys.map((key) => `identityfile ${key}`)].join('\n')
}

async function printedOptions(target: Destination): Promise<string> {
  try {
    return (
      await promisify(execFile)('ssh', ['-G', ...destinationWords(target)], { windowsHide: true })
    ).stdout
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return defaultOptions(target)
    throw new HostUnreachable(
      `Your SSH config cannot be read: ${(error as { stderr?: string }).stderr?.trim().split('\n')[0]}`,
    )
  }
}

async function resolveHop(target: Destination): Promise<Hop> {
  const entries = (await printedOptions(target)).split(/\r?\n/).map((line) => line.split(/ (.*)/s))
  const all = (name: string) =>
    entries.filter(([key]) => key === name).map(([, value = '']) => value)
  const option = (name: string) => all(name).find((value) => value !== 'none')
  const [hostname, user, port] = [option('hostname')!, option('user')!, Number(option('port'))]
  const tokens: Record<string, string> = {
    h: hostname,
    r: user,
    p: String(port),
    d: homedir(),
    u: userInfo().username,
    n: target.destination,
    '%': '%',
  }
  const expanded = (path: string) =>
    withHome(path).replace(/%(.)/g, (token, letter) => tokens[letter] ?? token)
  const paths = (name: string) =>
    option(name)
      ?.split(/ (?=[~/]|\w:)/)
      .map(expanded) ?? []
  return {
    label: target.destination,
    hostname,
    port,
    user,
    identityFiles: all('identityfile').map(expanded),
    knownHostsFiles: [...paths('userknownhostsfile'), ...paths('globalknownhostsfile')],
    knownAs: option('hostkeyalias') ?? (port === 22 ? hostname : `[${hostname}]:${port}`),
    option: (name) => (name === 'identityagent' ? all(name).map(expanded)[0] : option(name)),
  }
}

/** The jump hosts in order, and then the host itself. */
export async function resolveRoute(target: Destination, depth = 0): Promise<Hop[]> {
  const hop = await resolveHop(target)
  if (depth > MAX_HOPS)
    throw new HostUnreachable(`The ProxyJump settings of ${target.destination} lead in a circle.`)
  const route: Hop[] = []
  for (const [index, jump] of (hop.option('proxyjump')?.split(',') ?? []).entries()) {
    const [, name = jump, port] = /^(?:ssh:\/\/)?(.*?)(?::(\d+))?$/.exec(jump) ?? []
    const next = {
      destination: name.replace(/[[\]]/g, ''),
      port: port ? Number(port) : null,
      identityFile: null,
    }
    route.push(...(index === 0 ? await resolveRoute(next, depth + 1) : [await resolveHop(next)]))
  }
  return [...route, hop]
}

function aliasesIn(file: string, depth: number): string[] {
  const attempt = <Result>(read: () => Result, otherwise: Result) => {
    try {
      return read()
    } catch {
      return otherwise
    }
  }
  const included = (pattern: string) => {
    const path = resolve(sshFolder(), withHome(pattern))
    const names = attempt(() => readdirSync(dirname(path)), []).filter((name) =>
      picomatch.isMatch(name, basename(path)),
    )
    return names.sort().flatMap((name) => aliasesIn(join(dirname(path), name), depth + 1))
  }
  return attempt(() => readFileSync(file, 'utf8'), '')
    .split('\n')
    .flatMap((line) => {
      const [, keyword = '', rest = ''] = /^\s*(host|include)[\s=]+([^#]*)/i.exec(line) ?? []
      const words = rest.match(/"[^"]*"|\S+/g)?.map((word) => word.replaceAll('"', '')) ?? []
      if (keyword.toLowerCase() === 'host') return words.filter((word) => !/[*?!]/.test(word))
      return depth < MAX_INCLUDE_DEPTH ? words.flatMap(included) : []
    })
}

/** `ssh` cannot list them, so the files are read here. */
export const configAliases = (): string[] => [
  ...new Set(aliasesIn(process.env.STEPWATCH_SSH_CONFIG ?? join(sshFolder(), 'config'), 0)),
]
