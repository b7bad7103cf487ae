// SSH through the ssh2 library, which needs no ssh on this machine.
import type { Duplex } from 'node:stream'
import { Client, type ServerHostKeyAlgorithm } from 'ssh2'
import { codeOf, messageOf } from '@shared/errors'
import { HostUnreachable } from '../host'
import { Authentication } from './authentication'
import { changedHostKey, networkFailure, unknownHostKey } from './failures'
import {
  fingerprintOf,
  judgeKey,
  knownKeys,
  rememberKey,
  typeOfKey,
  type KnownKey,
} from './known-hosts'
import type { Hop } from './ssh-config'
import { SHELL_COMMAND, type Login, type Transport } from './transport'

const HOST_KEY_ALGORITHMS: ServerHostKeyAlgorithm[] = [
  'ssh-ed25519',
  'ecdsa-sha2-nistp256',
  'ecdsa-sha2-nistp384',
  'ecdsa-sha2-nistp521',
  'rsa-sha2-512',
  'rsa-sha2-256',
  'ssh-rsa',
]

/** A server has keys of several types. It is asked for one that we could recognise. */
function preferredAlgorithms(known: KnownKey[]): ServerHostKeyAlgorithm[] {
  const isKnown = (algorithm: string) =>
    known.some(({ type }) => type === algorithm.replace(/^rsa-sha2.*/, 'ssh-rsa'))
  return HOST_KEY_ALGORITHMS.toSorted((a, b) => Number(isKnown(b)) - Number(isKnown(a)))
}

async function checkHostKey(hop: Hop, known: KnownKey[], key: Buffer, login: Login): Promise<void> {
  const verdict = judgeKey(known, key)
  if (verdict === 'changed') throw changedHostKey(hop.label, hop.knownAs)
  if (verdict === 'trusted') return
  const policy = hop.option('stricthostkeychecking') ?? 'ask'
  const text = `The ${typeOfKey(key)} key of ${hop.knownAs} is not known:\n${fingerprintOf(key)}`
  const isAccepted =
    policy === 'ask'
      ? (await login.ask({ kind: 'hostKey', text })) !== null
      : !/^(yes|true)$/.test(policy)
  if (!isAccepted) throw unknownHostKey(hop.label, fingerprintOf(key))
  if (hop.knownHostsFiles[0])
    rememberKey(hop.knownHostsFiles[0], hop.knownAs, key, hop.option('hashknownhosts') === 'yes')
  known.push({ marker: null, type: typeOfKey(key), key })
}

function logIn(client: Client, hop: Hop, through: Duplex | undefined, login: Login): Promise<void> {
  return new Promise((resolve, reject) => {
    const fail = (error: unknown) => {
      reject(error)
      client.destroy()
    }
    const known = knownKeys(hop.knownHostsFiles, hop.knownAs)
    const authentication = new Authentication(hop, login)
    authentication.onGiveUp = () => fail(authentication.failure)

    client.on('ready', () => resolve())
    client.on('banner', (text) => login.say(text))
    client.on('close', () => fail(networkFailure(hop.label, '')))
    client.on('error', (error) => {
      // An agent that is not there is no reason to stop; ssh2 goes on to the next way.
      if (error.level === 'agent') return
      const isRefusal =
        error.level === 'client-authentication' || /authentication failures/.test(error.message)
      fail(
        isRefusal
          ? authentication.failure
          : networkFailure(hop.label, `${codeOf(error) ?? ''} ${error.message}`),
      )
    })
    login.signal.addEventListener('abort', () => fail(networkFailure(hop.label, '')))
    client.connect({
      host: hop.hostname,
      port: hop.port,
      username: hop.user,
      sock: through,
      readyTimeout: 0,
      algorithms: { serverHostKey: preferredAlgorithms(known) },
      hostVerifier: (key: Buffer, accept: (isValid: boolean) => void) =>
        void checkHostKey(hop, known, key, login).then(() => accept(true), fail),
      authHandler: (offered, wasPartial, proceed) =>
        void authentication
          .next(offered, wasPartial)
          .then((method) => (method ? proceed(method) : fail(authentication.failure)), fail),
    })
    client.setNoDelay(true)
  })
}

const forward = (client: Client, host: string, port: number) =>
  new Promise<Duplex>((resolve, reject) =>
    client.forwardOut('127.0.0.1', 0, host, port, (error, stream) =>
      error ? reject(error) : resolve(stream),
    ),
  )

export async function connectBuiltin(route: Hop[], login: Login): Promise<Transport> {
  const clients: Client[] = []
  const close = () => clients.toReversed().forEach((client) => client.destroy())
  try {
    login.signal.addEventListener('abort', close)
    for (const [index, hop] of route.entries()) {
      login.signal.throwIfAborted()
      login.connecting(hop)
      const jump = clients.at(-1)
      const through = await (jump &&
        forward(jump, hop.hostname, hop.port).catch((error: unknown) => {
          throw new HostUnreachable(
            `${route[index - 1]!.label} cannot reach ${hop.label}: ${messageOf(error)}. Check the name and the port, as the jump host sees them.`,
          )
        }))
      clients.push(new Client())
      await logIn(clients.at(-1)!, hop, through, login)
    }
  } catch (error) {
    close()
    throw error
  }

  const client = clients.at(-1)!
  return {
    kind: 'builtin',
    sharesLogin: true,
    close,
    forward: (host, port) => forward(client, host, port),
    openShell: () =>
      new Promise((resolve, reject) =>
        client.exec(SHELL_COMMAND, (error, channel) => {
          if (error) return reject(error)
          channel.stderr.resume()
          resolve(channel)
        }),
      ),
  }
}
