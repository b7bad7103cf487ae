// The entry point of the thread in which an app or a server runs its monitor.
import { parentPort, workerData } from 'node:worker_threads'
import { messageOf } from '@shared/errors'
import type { Keychain } from '../../hosts/ssh/answers'
import { dispatch } from './dispatch'
import { MonitorLifecycle } from './lifecycle'
import { failure, type FromWorker, type ToWorker, type WorkerData } from './monitor-thread'

const port = parentPort!
const post = (message: FromWorker) => port.postMessage(message)
const { home, hasKeychain } = workerData as WorkerData

const keychainCalls = new Map<number, (secret: string | null) => void>()
let lastKeychainCall = 0
const callKeychain = (name: string, secret?: string | null) =>
  new Promise<string | null>((resolve) => {
    keychainCalls.set(++lastKeychainCall, resolve)
    post({ keychainCall: lastKeychainCall, name, secret })
  })
const keychain: Keychain = {
  get: callKeychain,
  set: async (name, secret) => void (await callKeychain(name, secret)),
}

const lifecycle = new MonitorLifecycle({
  home,
  keychain: hasKeychain ? keychain : undefined,
  onEvent: (event) => post({ event }),
})

port.on('message', async (message: ToWorker) => {
  if (message === 'close') {
    lifecycle.close()
    return process.exit()
  }
  if ('keychainCall' in message) {
    keychainCalls.get(message.keychainCall)?.(message.secret)
    return void keychainCalls.delete(message.keychainCall)
  }
  const outcome = await dispatch((name) => lifecycle.handlerOf(name), message.name, message.payload)
  try {
    post({ id: message.id, json: JSON.stringify(outcome) })
  } catch (error) {
    post({ id: message.id, json: failure(messageOf(error)) })
  }
})

lifecycle.start()
