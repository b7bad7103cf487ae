// Signals by number, since Node has no names for the real-time ones.
import { createHook } from 'node:async_hooks'
import { constants } from 'node:os'

const SIGRTMIN = 34
const SIGRTMAX = 64

export const REAL_TIME_SIGNALS =
  process.platform === 'linux'
    ? Array.from({ length: SIGRTMAX - SIGRTMIN + 1 }, (_, index) => SIGRTMIN + index)
    : []

/** Without those that this system lacks. */
export const numbersOf = (...names: NodeJS.Signals[]): number[] =>
  names.flatMap((name) => constants.signals[name] ?? [])

export function nameOf(signal: number): string {
  const name = Object.entries(constants.signals).find(([, number]) => number === signal)?.[0]
  if (name) return name
  if (signal < SIGRTMIN) return `signal ${signal}`
  return signal === SIGRTMIN ? 'SIGRTMIN' : `SIGRTMIN+${signal - SIGRTMIN}`
}

interface SignalHandle {
  onsignal(): void
  start(signal: number): void
  unref(): void
}

/** The class behind `process.on(signal)` takes any number. Node shows it only to an async hook. */
function signalHandleClass(): (new () => SignalHandle) | undefined {
  let found: unknown
  const hook = createHook({
    init(_id, type, _trigger, resource) {
      if (type === 'SIGNALWRAP') found = resource.constructor
    },
  }).enable()
  const listener = () => {}
  process.on('SIGTTIN', listener).off('SIGTTIN', listener)
  hook.disable()
  return found as (new () => SignalHandle) | undefined
}

/** Catches these signals for the rest of this process's life. */
export function catchSignals(signals: number[], listener: (signal: number) => void): void {
  const Handle = signalHandleClass()
  for (const signal of signals) {
    if (signal < SIGRTMIN) process.on(nameOf(signal), () => listener(signal))
    else if (Handle) {
      const handle = new Handle()
      handle.onsignal = () => listener(signal)
      handle.start(signal)
      handle.unref()
    }
  }
}
