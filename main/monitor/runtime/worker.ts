// The entry point of the threads in which an app or a server runs its monitor and answers queries.
import { parentPort, workerData } from 'node:worker_threads'
import { messageOf } from '@shared/errors'
import type { Keychain } from '../../hosts/ssh/answers'
import { dispatch, type Responder } from './dispatch'
import { QueryResponder } from './query-responder'
import { failure, type FromWorker, type ToWorker, type WorkerData } from './worker-client'

const port = parentPort!
const post = (message: FromWorker) => port.postMessage(message)
const { role, home, hasKeychain } = workerData as WorkerData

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

async function startMonitor(): Promise<Responder> {
  const { MonitorLifecycle } = await import('./lifecycle')
  const lifecycle = new MonitorLifecycle({
    home,
    keychain: hasKeychain ? keychain : undefined,
    onEvent: (event) => post({ event }),
  })
  lifecycle.start()
  return lifecycle
}

async function receive(responder: Responder, message: ToWorker): Promise<void> {
  if (message === 'close') {
    responder.close()
    return process.exit()
  }
  if ('keychainCall' in message) {
    keychainCalls.get(message.keychainCall)?.(message.secret)
    return void keychainCalls.delete(message.keychainCall)
  }
  const { id, name, payload } = message
  const outcome = await dispatch(responder, name, payload)
  if (outcome.ok && outcome.reply instanceof Uint8Array) {
    const body = outcome.reply as Uint8Array<ArrayBuffer>
    return port.postMessage({ id, ok: true, body } satisfies FromWorker, [body.buffer])
  }
  try {
    post({
      id,
      ...(outcome.ok ? { ok: true, body: JSON.stringify(outcome) } : failure(outcome.error)),
    })
  } catch (error) {
    post({ id, ...failure(messageOf(error)) })
  }
}

// Messages wait in the port until it has a listener.
void Promise.resolve(role === 'monitor' ? startMonitor() : new QueryResponder(home.catalog)).then(
  (responder) => port.on('message', (message: ToWorker) => void receive(responder, message)),
)
