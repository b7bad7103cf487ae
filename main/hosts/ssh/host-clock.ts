import type { Shell } from './shell'

/** `date` tells whole seconds, so a smaller difference than this means nothing. */
const TOLERANCE_MS = 1500

/** The offset between a host's clock and this machine's. Either may be set at any moment. */
export class HostClock {
  /** The host's time minus this machine's. */
  aheadMs = 0

  constructor(private readonly shell: Shell) {}

  /**
   * Runs the command, and reads the host's clock in the same round trip. Times in the output can
   * then never be corrected by a stale difference, which would make a growing log look long dead.
   */
  async compareAndRun(command: string): Promise<Buffer> {
    const [sentAt, started] = [Date.now(), performance.now()]
    const { output } = await this.shell.run(`date +%s || echo; ${command}`)
    const [receivedAt, tookMs] = [Date.now(), performance.now() - started]
    // This machine slept or its clock was set meanwhile, so the reply's age is not known.
    if (Math.abs(receivedAt - sentAt - tookMs) > TOLERANCE_MS) return this.compareAndRun(command)

    const lineEnd = output.indexOf('\n')
    const seconds = Number(output.toString('latin1', 0, lineEnd))
    const measuredMs = seconds * 1000 + 500 - (sentAt + receivedAt) / 2
    // A slow reply is less exact, and must not move the files' times to and fro.
    const errorMs = TOLERANCE_MS + tookMs / 2
    if (seconds > 0 && Math.abs(measuredMs - this.aheadMs) > errorMs)
      this.aheadMs = Math.abs(measuredMs) > errorMs ? measuredMs : 0
    return output.subarray(lineEnd + 1)
  }
}
