import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, readFileSync, rmSync } from 'node:fs'
import { connect, createServer } from 'node:net'
import { join } from 'node:path'
import { Transform } from 'node:stream'
import { expect, test as base, untilFile } from './stepwatch'

export const PASSWORD = 'correct horse'
/** `openssl passwd -6 -salt stepwatch 'correct horse'` */
const PASSWORD_HASH =
  '$6$stepwatch$0aPavJRBkz3vq8bru.TmgS3f6Q1TCC2o3graw7Y6wDBBm73BNldH4poetH/Z.SRXUcp/BPZiTF7oaLEEKi8Hm.'
export const BANNER = 'Welcome to the cluster.\nA request is on its way to your phone.'
const LIBRARIES = process.env.STEPWATCH_TEST_SSH_LIBRARIES

export async function listening(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return server.address().port
}

export async function freePort() {
  const server = createServer()
  const port = await listening(server)
  await once(server.close(), 'close')
  return port
}

export function makeKey(path, passphrase = '', type = 'ed25519') {
  execFileSync('ssh-keygen', ['-q', '-t', type, '-N', passphrase, '-f', path])
  return readFileSync(`${path}.pub`, 'utf8')
}

const throttle = (bytesPerSecond) =>
  new Transform({
    transform: (bytes, _encoding, done) =>
      setTimeout(() => done(null, bytes), (bytes.length / bytesPerSecond) * 1000),
  })

/** Stands between the product and sshd, to count what crosses and to cut the link. */
class Wire {
  connections = 0
  bytesToClient = 0
  isDown = false
  /** New connections are accepted, and never answered. */
  hangs = false
  /** Limits what new connections carry to the client. */
  bytesPerSecond = Infinity
  private readonly pairs = new Set()
  private readonly server = createServer((client) => this.join(client))

  constructor(private readonly sshdPort) {}

  open() {
    return listening(this.server)
  }

  /** A silent cut drops every byte from then on, and tells neither end. */
  cut({ silently }) {
    for (const sockets of this.pairs) {
      for (const socket of sockets) {
        if (silently) socket.unpipe().removeAllListeners('close').resume()
        else socket.destroy()
      }
    }
  }

  close() {
    this.server.close()
    this.cut({ silently: false })
  }

  private join(client) {
    if (this.isDown) return client.destroy()
    this.connections++
    if (this.hangs) return this.pairs.add([client.on('error', () => {})])
    const server = connect(this.sshdPort, '127.0.0.1').on(
      'data',
      (bytes) => (this.bytesToClient += bytes.length),
    )
    this.pairs.add([client, server])
    for (const [from, to] of [
      [client, server],
      [server, client],
    ]) {
      from
        .setNoDelay()
        .on('error', () => {})
        .on('close', () => to.destroy())
      const isSlow = from === server && this.bytesPerSecond < Infinity
      const source = isSlow ? from.pipe(throttle(this.bytesPerSecond)) : from
      source.pipe(to)
    }
  }
}

/**
 * A real OpenSSH server on loopback, known to the product as `box`. Its one user lives in a scratch
 * folder: nss_wrapper and pam_wrapper give sshd a user database of its own, so the machine's stays as it is.
 */
export class SshServer {
  readonly home
  wire
  port
  private sshd

  constructor(private readonly stepwatch) {
    this.home = stepwatch.path('remote')
    mkdirSync(this.home)
    mkdirSync(stepwatch.path('ssh'))
    stepwatch.env.STEPWATCH_SSH_CONFIG = this.file('config')
    stepwatch.env.SSH_AUTH_SOCK = undefined
  }

  file(name) {
    return this.stepwatch.path(`ssh/${name}`)
  }

  /** Writes a file in the remote user's home. */
  write(name, contents, options = {}) {
    return this.stepwatch.write(`remote/${name}`, contents, options)
  }

  /** What sshd has logged. */
  get log() {
    return this.sshd.output.stderr
  }

  async start({ server = '', client = '', shell = '/bin/sh', knowsHostKey = true } = {}) {
    const write = (name, contents, options) =>
      this.stepwatch.write(`ssh/${name}`, contents, options)
    const [uid, gid] = [process.getuid(), process.getgid()]
    const sshdPort = await freePort()
    this.wire = new Wire(sshdPort)
    this.port = await this.wire.open()

    const hostKey = makeKey(this.file('host_key'))
    write('authorized_keys', makeKey(this.file('key')))
    write('known_hosts', knowsHostKey ? `[127.0.0.1]:${this.port} ${hostKey}` : '')
    write(
      'passwd',
      `researcher:${PASSWORD_HASH}:${uid}:${gid}::${this.home}:${shell}\nsshd:*:65533:65533::/run/sshd:/bin/false\n`,
    )
    write('group', `researchers:x:${gid}:\n`)
    write('pam-users', `researcher:${PASSWORD}:sshd\n`)
    write(
      'pam/sshd',
      ['auth', 'account']
        .map(
          (kind) =>
            `${kind} required ${LIBRARIES}/pam_wrapper/pam_matrix.so passdb=${this.file('pam-users')}\n`,
        )
        .join('') + 'session required pam_permit.so\n',
    )
    write(
      'sshd_config',
      `${server}
      ListenAddress 127.0.0.1:${sshdPort}
      HostKey ${this.file('host_key')}
      AuthorizedKeysFile ${this.file('authorized_keys')}
      SetEnv TMUX_TMPDIR=${this.file('')}
      PidFile none
      StrictModes no
      PermitRootLogin yes
      PasswordAuthentication no
      KbdInteractiveAuthentication no`,
    )
    this.configure(client)

    if (uid === 0) mkdirSync('/run/sshd', { recursive: true })
    const usesPam = server.includes('UsePAM yes')
    this.sshd = this.stepwatch.launch(
      '/usr/sbin/sshd',
      ['-D', '-e', '-f', this.file('sshd_config')],
      {
        env: {
          LD_PRELOAD: ['libnss_wrapper.so', ...(usesPam ? ['libpam_wrapper.so'] : [])]
            .map((name) => join(LIBRARIES, name))
            .join(' '),
          NSS_WRAPPER_PASSWD: this.file('passwd'),
          NSS_WRAPPER_GROUP: this.file('group'),
          ...(usesPam && { PAM_WRAPPER: '1', PAM_WRAPPER_SERVICE_DIR: this.file('pam') }),
        },
      },
    )
    await this.sshd.prints('Server listening')
    return this
  }

  /** A server that takes a key, and then holds a second factor open until `approvePushes`. */
  async startWithPush(client = '') {
    const banner = this.stepwatch.write('ssh/banner', BANNER)
    const methods = 'AuthenticationMethods publickey,keyboard-interactive'
    await this.start({
      server: `UsePAM yes\nKbdInteractiveAuthentication yes\n${methods}\nBanner ${banner}`,
      client,
    })
    const script = `#!/bin/sh\ncd ${this.file('')}; echo >>pushes; ${untilFile('approved')}\n`
    const push = this.stepwatch.write('ssh/push', script, { mode: 0o755 })
    this.stepwatch.write('ssh/pushes', '')
    this.stepwatch.write(
      'ssh/pam/sshd',
      `auth requisite pam_exec.so ${push}\n` +
        ['auth', 'account', 'session'].map((kind) => `${kind} required pam_permit.so\n`).join(''),
    )
  }

  get pushes() {
    return readFileSync(this.file('pushes')).length
  }

  approvePushes() {
    this.stepwatch.write('ssh/approved', '')
  }

  holdPushes() {
    rmSync(this.file('approved'))
  }

  /** Rewrites the user's SSH config. `extra` comes first, so it wins. */
  configure(extra = '') {
    const identity = extra.includes('IdentityFile') ? '' : `IdentityFile ${this.file('key')}`
    this.stepwatch.write(
      'ssh/config',
      `Host box
      ${extra}
      Host box gateway
      HostName 127.0.0.1
      Port ${this.port}
      User researcher
      ${identity}
      UserKnownHostsFile ${this.file('known_hosts')}
      GlobalKnownHostsFile /dev/null`,
    )
  }

  stop() {
    this.wire?.close()
    this.sshd?.child.kill()
  }
}

export const test = base.extend({
  box: async ({ stepwatch }, use) => {
    const box = new SshServer(stepwatch)
    await use(box)
    box.stop()
  },
})

export const TRANSPORTS = ['builtin', 'system']

/** Starts the server, and saves it as a host. */
export async function connectBox(stepwatch, box, transport, options = {}) {
  await box.start(options)
  const host = JSON.parse(
    (await stepwatch.run(['hosts', 'add', 'box', '--transport', transport, '--json'])).stdout,
  )
  expect(host, box.log).toMatchObject({ state: 'online', via: transport })
}
