// Chooses the transport for a host, and connects.
import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { promisify } from 'node:util'
import type { SavedHost } from '@shared/hosts'
import { connectBuiltin } from './builtin-transport'
import { agentOf, readKey } from './keys'
import { knownKeys } from './known-hosts'
import { resolveRoute, type Hop } from './ssh-config'
import { connectSystem } from './system-transport'
import type { Login, Transport } from './transport'

const DEFAULT_SILENCE_SECONDS = 15

async function outputOf(
  program: string,
  words: string[],
  env = process.env,
): Promise<string | null> {
  return promisify(execFile)(program, words, { env, timeout: 3000, windowsHide: true }).then(
    ({ stdout }) => stdout,
    () => null,
  )
}

/** Whether the hop uses something that ssh2 lacks. */
async function needsSystemSsh(hop: Hop): Promise<boolean> {
  if (
    ['proxycommand', 'certificatefile', 'controlpath', 'pkcs11provider', 'knownhostscommand'].some(
      (name) => hop.option(name),
    )
  )
    return true
  if (
    hop.identityFiles.some((file) => existsSync(`${file}-cert.pub`) || readKey(file) === 'foreign')
  )
    return true
  if (
    knownKeys(hop.knownHostsFiles, hop.knownAs).some(({ marker }) => marker === '@cert-authority')
  )
    return true
  // Many systems turn GSSAPI on for every host, so it counts only with a ticket in hand.
  if (hop.option('gssapiauthentication') === 'yes' && (await outputOf('klist', ['-s'])) !== null)
    return true
  const agent = agentOf(hop)
  const agentKeys =
    agent && (await outputOf('ssh-add', ['-L'], { ...process.env, SSH_AUTH_SOCK: agent }))
  return /^sk-|^\S+-cert-/m.test(agentKeys ?? '')
}

export interface Connection {
  transport: Transport
  /** After this long without a byte, while we wait for one, the link counts as lost. */
  silenceMs: number
}

export async function connect(host: SavedHost, login: Login): Promise<Connection> {
  const route = await resolveRoute(host)
  const hop = route.at(-1)!
  const usesSystem =
    host.transport === 'auto'
      ? (await Promise.all(route.map(needsSystemSsh))).includes(true)
      : host.transport === 'system'
  const silenceSeconds =
    Number(hop.option('serveraliveinterval')) * Number(hop.option('serveralivecountmax'))
  return {
    transport: await (usesSystem
      ? connectSystem(host, route, login)
      : connectBuiltin(route, login)),
    silenceMs: Math.min(silenceSeconds || Infinity, DEFAULT_SILENCE_SECONDS) * 1000,
  }
}
