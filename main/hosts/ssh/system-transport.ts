// SSH through the user's own ssh, which brings certificates, security keys, Kerberos and proxies.
import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Duplex, PassThrough } from 'node:stream'
import { codeOf } from '@shared/errors'
import { serveQuestions } from './askpass-server'
import {
  changedHostKey,
  loginRefused,
  needsAnswer,
  networkFailure,
  unknownHostKey,
} from './failures'
import { destinationWords, type Destination, type Hop } from './ssh-config'
import { SshLog } from './ssh-log'
import {
  connectTimeoutSeconds,
  LoginRefused,
  SHELL_COMMAND,
  type Login,
  type Transport,
} from './transport'

/** Windows' OpenSSH cannot share a connection. */
const CAN_SHARE = process.platform !== 'win32'
/** ssh's own limit would also count the time that a jump host's login waits for the user. */
const UNLIMITED_SECONDS = 86_400

const options = (settings: Record<string, string | number>) =>
  Object.entries(settings).flatMap(([name, value]) => ['-o', `${name}=${value}`])

/** Whatever the user's config says, we want a plain byte stream. */
const PLAIN = [
  '-T',
  ...options({
    ClearAllForwardings: 'yes',
    PermitLocalCommand: 'no',
    ForwardX11: 'no',
    NumberOfPasswordPrompts: 1,
  }),
]

function explain(hop: Hop, complaints: string): Error {
  if (/IDENTIFICATION HAS CHANGED|REVOKED/.test(complaints)) {
    return changedHostKey(
      hop.label,
      /Host key for (\S+) has changed/.exec(complaints)?.[1] ?? hop.knownAs,
    )
  }
  if (/Host key verification failed/.test(complaints)) return unknownHostKey(hop.label)
  if (/Permission denied|Too many authentication failures/.test(complaints))
    return loginRefused(hop.label)
  return networkFailure(hop.label, complaints)
}

function streamOf(
  child: ChildProcessWithoutNullStreams,
  output: NodeJS.ReadableStream = child.stdout,
): Duplex {
  child.on('error', () => {}).stderr.resume()
  return Duplex.from({ readable: output, writable: child.stdin }).on('close', () => child.kill())
}

/** A jump host's ssh would go on with its login, and could send further pushes. */
function endWithProxies(child: ChildProcessWithoutNullStreams): void {
  try {
    process.kill(-child.pid!)
  } catch {
    // Windows has no process groups, and this one may have ended.
    child.kill()
  }
}

async function hasMaster(target: Destination): Promise<boolean> {
  const [status] = await once(
    spawn('ssh', ['-O', 'check', ...destinationWords(target)], { stdio: 'ignore' }),
    'exit',
  ).catch(() => [1])
  return status === 0
}

/** Resolves at the first byte from the remote shell, which proves the login. */
function untilLoggedIn(
  child: ChildProcessWithoutNullStreams,
  hop: Hop,
  log: SshLog,
  refusal: () => Error | null,
): Promise<void> {
  const read = (text: string) => log.add(text)
  child.stderr.setEncoding('utf8').on('data', read)
  child.stdin.on('error', () => {}).write('echo\n')
  return new Promise((resolve, reject) => {
    child.stdout.once('data', () => {
      child.stderr.off('data', read)
      resolve()
    })
    child.once('error', (error) =>
      reject(
        codeOf(error) === 'ENOENT'
          ? new LoginRefused(`${hop.label} needs the system's ssh, which is not installed.`)
          : error,
      ),
    )
    child.once('exit', () => refusal() && reject(refusal()))
    child.once('close', () => reject(explain(hop, log.complaints)))
  })
}

export async function connectSystem(
  target: Destination,
  route: Hop[],
  login: Login,
): Promise<Transport> {
  const hop = route.at(-1)!
  const usersSocket = hop.option('controlpath')
  const joinsUsersMaster = CAN_SHARE && usersSocket !== undefined && (await hasMaster(target))
  // A socket's path must be short, which macOS's own temporary folder is not.
  const folder = mkdtempSync(
    join(process.platform === 'darwin' ? '/tmp' : tmpdir(), 'stepwatch-ssh-'),
  )
  const children = new Set<ChildProcessWithoutNullStreams>()
  let refusal: Error | null = null
  const questions = await serveQuestions(folder, login, (isHostKey) => {
    refusal = isHostKey ? unknownHostKey(hop.label) : needsAnswer(hop.label)
    close()
  })
  function close() {
    for (const child of children) {
      endWithProxies(child)
      child.stderr.destroy()
    }
    questions.close()
    rmSync(folder, { recursive: true, force: true })
  }

  // The path is always named: from 9.6, %C hashes the jump host, which a client's ProxyCommand hides.
  const socket = joinsUsersMaster ? usersSocket : join(folder, 'master')
  const sharing = ['-S', CAN_SHARE ? socket.replaceAll('%', '%%') : 'none']

  function ssh(role: Record<string, string | number>, extra: string[], command: string[]) {
    const settings = {
      ConnectTimeout: connectTimeoutSeconds(hop),
      ...role,
      // Clients before 7.6 do not know the option.
      ...(hop.option('remotecommand') && { RemoteCommand: 'none' }),
      // Even if the config accepts any new host key, a changed one is refused.
      ...(/^(no|off|false)$/.test(hop.option('stricthostkeychecking') ?? '') && {
        StrictHostKeyChecking: 'accept-new',
      }),
    }
    // In a session of its own, ssh neither reads our terminal nor dies of its Ctrl-C.
    const child = spawn(
      'ssh',
      [
        ...PLAIN,
        ...sharing,
        ...options(settings),
        ...extra,
        ...destinationWords(target),
        ...command,
      ],
      {
        env: { ...process.env, ...questions.env },
        detached: CAN_SHARE,
        windowsHide: true,
      },
    )
    children.add(child.on('close', () => children.delete(child)))
    return child
  }

  // Without its master, a client would log in by itself; a proxy that fails rules that out.
  const asClient: Record<string, string> = {
    ControlMaster: 'no',
    ...(CAN_SHARE && { ProxyCommand: 'false' }),
  }
  const asMaster = {
    ControlMaster: CAN_SHARE ? 'yes' : 'no',
    ControlPersist: 'no',
    ConnectTimeout: UNLIMITED_SECONDS,
  }
  let firstShell: Duplex | undefined
  try {
    login.signal.throwIfAborted()
    login.signal.addEventListener('abort', close)
    login.connecting(route[0]!)
    const first = ssh(joinsUsersMaster ? asClient : asMaster, ['-v'], [SHELL_COMMAND])
    const loggedIn = untilLoggedIn(first, hop, new SshLog(route, login), () => refusal)
    const output = first.stdout.pipe(new PassThrough())
    await loggedIn
    firstShell = streamOf(first, output)
  } catch (error) {
    close()
    throw error
  }

  return {
    kind: 'system',
    sharesLogin: CAN_SHARE,
    close,
    forward: async (host, port) => streamOf(ssh(asClient, ['-W', `[${host}]:${port}`], [])),
    async openShell() {
      const shell = firstShell ?? streamOf(ssh(asClient, [], [SHELL_COMMAND]))
      firstShell = undefined
      return shell
    },
  }
}
