// What `ssh -v` prints is the only sign of how far its login has come.
import type { Hop } from './ssh-config'
import type { Login } from './transport'

const KEPT_COMPLAINTS = 8000
const DEBUG = /debug\d: |^OpenSSH_/
/** Lines that `-v` adds without the debug prefix, and ssh's note of a new host key. */
const ROUTINE = /^(Authenticated |Transferred: |Bytes per second|Warning: Permanently added)/

/** Reads ssh's stderr, which includes that of the ssh that it runs for each jump host. */
export class SshLog {
  /** Everything but the debug messages. */
  complaints = ''
  private unfinished = ''
  private isInDebug = false
  private hopIndex = 0

  constructor(
    private readonly route: Hop[],
    private readonly login: Login,
  ) {}

  add(text: string): void {
    const lines = (this.unfinished + text).split('\n')
    this.unfinished = lines.pop()!.slice(-KEPT_COMPLAINTS)
    for (const line of lines) this.read(line)
  }

  private read(line: string): void {
    // A banner need not end its last line, and a debug message may have several: it ends in \r\n.
    const debugAt = this.isInDebug ? 0 : line.search(DEBUG)
    this.isInDebug = debugAt >= 0 && !line.endsWith('\r')
    const said = debugAt < 0 ? line : line.slice(0, debugAt)
    if (said.trim() !== '' && !ROUTINE.test(said)) {
      this.complaints = `${this.complaints}${said}\n`.slice(-KEPT_COMPLAINTS)
      if (!said.startsWith('ssh: ')) this.login.say(said)
    }

    const method = /debug1: Next authentication method: (\S+)/.exec(line)?.[1]
    if (method || line.includes('SSH2_MSG_SERVICE_ACCEPT received'))
      this.login.authenticating(method)
    else if (line.startsWith('Authenticated to '))
      this.login.connecting(this.route[++this.hopIndex] ?? this.route.at(-1)!)
    else if (line.startsWith('debug1: Sending command: exec sh')) this.login.end()
  }
}
