import { once } from 'node:events'
import { createServer, type AddressInfo, type Server, type Socket } from 'node:net'
import { pipeline } from 'node:stream'
import { codeOf } from '@shared/errors'
import type { TunnelSpec } from '@shared/hosts'
import type { SshHost } from './ssh/ssh-host'

const LOOPBACK = '127.0.0.1'
/** Why an SSH server refused to open a channel, by RFC 4254. */
const ADMINISTRATIVELY_PROHIBITED = 1

/** A port on loopback whose connections are forwarded over whichever link is up at the time, so it outlasts a reconnect. */
export class Tunnel {
  /** Why the last connection could not be forwarded. */
  problem: string | null = null
  private readonly sockets = new Set<Socket>()
  private readonly server: Server

  constructor(
    private readonly host: () => SshHost,
    readonly spec: TunnelSpec,
    private readonly onProblem: (text: string) => void,
  ) {
    this.server = createServer(
      { allowHalfOpen: true, pauseOnConnect: true },
      (socket) => void this.carry(socket),
    )
  }

  /** Without a local port, takes the remote port's number if that is free here, and otherwise any. */
  async open(): Promise<number> {
    const listen = (port: number) => once(this.server.listen(port, LOOPBACK), 'listening')
    await listen(this.spec.localPort ?? this.spec.port).catch((error: unknown) => {
      if (this.spec.localPort === null) return listen(0)
      throw new Error(
        `Port ${this.spec.localPort} of this machine ${codeOf(error) === 'EADDRINUSE' ? 'is in use' : 'cannot be opened'}.`,
      )
    })
    return (this.server.address() as AddressInfo).port
  }

  close(): void {
    this.server.close()
    for (const socket of this.sockets) socket.destroy()
  }

  private async carry(socket: Socket): Promise<void> {
    const { node, port, host } = this.spec
    this.sockets.add(socket.on('close', () => this.sockets.delete(socket)).on('error', () => {}))
    const tell = (problem: string) => this.problem ?? this.onProblem((this.problem = problem))
    const barred = node ? `the site forbids reaching ${node} through it` : 'forbids forwarding'
    const unanswered = () =>
      tell(
        `Nothing answers on port ${port} of ${node ?? host}, or ${host} is offline or ${barred}.`,
      )
    try {
      const remote = await this.host().forward(node ?? 'localhost', port)
      let hasAnswered = false
      pipeline(socket, remote, () => {})
      pipeline(remote, socket, () => socket.destroy())
      remote.once('data', () => ([hasAnswered, this.problem] = [true, null]))
      remote.once('end', () => hasAnswered || socket.bytesRead === 0 || unanswered())
    } catch (error) {
      socket.destroy()
      if (node && (error as { reason?: unknown }).reason === ADMINISTRATIVELY_PROHIBITED)
        tell(
          `The site forbids reaching ${node} through ${host}: its SSH server does not forward there.`,
        )
      else unanswered()
    }
  }
}
