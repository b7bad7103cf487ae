import type { CommandEnd } from '../../hosts/local/wrapper/command'

interface StreamWithHandle {
  _handle?: { setBlocking?(isBlocking: boolean): void }
}

/** Node makes its pipes non-blocking for all who share them, and undoes that only on a normal exit. */
function restoreBlockingOutput(): void {
  for (const stream of [process.stdout, process.stderr])
    (stream as StreamWithHandle)._handle?.setBlocking?.(true)
}

/**
 * Ends this process as the command ended. A shell leaves a loop or a script on Ctrl-C only if its
 * child died of SIGINT; status 130 alone tells it that the child dealt with the interrupt.
 */
export function exitLike({ status, signal }: CommandEnd): never {
  if (signal === 'SIGINT' && process.platform !== 'win32') {
    restoreBlockingOutput()
    process.removeAllListeners(signal)
    process.kill(process.pid, signal)
  }
  process.exit(status)
}
