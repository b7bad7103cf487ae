import { expect, test } from 'vitest'
import { firstThatLoads, loadSqlite } from './sqlite'

const failing = (message) => () =>
  function Unloadable() {
    throw new Error(message)
  }
const tooNew = failing("/lib64/libm.so.6: version `GLIBC_2.29' not found (required by x.node)")
const unbuilt = failing('Could not locate the bindings file. Tried:\n → build/x.node')

test('a binary that is too new for the system gives way to one that loads', () => {
  const Sqlite = firstThatLoads([tooNew, loadSqlite])
  expect(new Sqlite(':memory:').prepare('SELECT 6 * 7').pluck().get()).toBe(42)
})

test('where none loads, the message says what to do', () => {
  expect(() => firstThatLoads([tooNew, unbuilt])).toThrow(/glibc 2\.34.*build_from_source/)
  expect(() => firstThatLoads([unbuilt])).toThrow(/not built for Node.*C\+\+ compiler/)
})
