// Loaded into the monitor's thread, where it measures or crashes on a test's order.
const { createHook } = require('node:async_hooks')
const { readdirSync, rmSync } = require('node:fs')
const { createServer } = require('node:net')
const { setFlagsFromString } = require('node:v8')
const { runInNewContext } = require('node:vm')
const { threadId, workerData } = require('node:worker_threads')

/** Unlike `getActiveResourcesInfo`, this also counts what does not keep the thread alive. */
function countLiving(type) {
  const living = new Set()
  createHook({
    init: (id, its) => its === type && living.add(id),
    destroy: (id) => living.delete(id),
  }).enable()
  return () => living.size
}

function listen() {
  setFlagsFromString('--expose-gc')
  const collectGarbage = runInNewContext('gc')
  const timers = countLiving('Timeout')
  const watchers = countLiving('FSEVENTWRAP')

  const orders = {
    measure() {
      // Buffers that one collection finds dead are freed by the next.
      collectGarbage()
      collectGarbage()
      const { heapUsed, external, rss } = process.memoryUsage()
      return {
        heapMegabytes: (heapUsed + external) / 1e6,
        residentMegabytes: rss / 1e6,
        descriptors: readdirSync('/proc/self/fd').length,
        timers: timers(),
        watchers: watchers(),
      }
    },
    thread: () => threadId,
    throw: () =>
      void setImmediate(() => {
        throw new Error('A planted fault')
      }),
    reject: () => void setImmediate(() => Promise.reject(new Error('A planted fault'))),
    exit: () => void setImmediate(() => process.exit(1)),
  }

  rmSync(process.env.STEPWATCH_PROBE, { force: true })
  createServer((connection) =>
    connection
      .on('error', () => {})
      .on('data', (order) => connection.end(JSON.stringify(orders[order]() ?? null))),
  )
    .listen(process.env.STEPWATCH_PROBE)
    .unref()
}

if (workerData?.role === 'monitor') listen()
