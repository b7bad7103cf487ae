import { renameSync } from 'node:fs'

export const HOUR = 3600
const JUMPS = [30, HOUR, 24 * HOUR, 400 * 24 * HOUR]

export const someJump = (dice) => dice.pick(JUMPS) * dice.pick([1, -1])

/** Gives the processes that the test starts from now on a wall clock that it can set. */
export function fakeClock(stepwatch) {
  const setAhead = (seconds) =>
    renameSync(
      stepwatch.write('clock.part', `${seconds < 0 ? '' : '+'}${seconds}`),
      stepwatch.path('clock'),
    )
  setAhead(0)
  Object.assign(stepwatch.env, {
    LD_PRELOAD: process.env.STEPWATCH_TEST_FAKETIME,
    FAKETIME_TIMESTAMP_FILE: stepwatch.path('clock'),
    FAKETIME_NO_CACHE: '1',
    FAKETIME_DONT_FAKE_MONOTONIC: '1',
    FAKETIME_FORCE_MONOTONIC_FIX: '0',
    FAKE_UTIME: '0',
    NO_FAKE_STAT: '1',
  })
  return setAhead
}
