import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { safeStorage } from 'electron'
import type { Keychain } from '../monitor/runtime/monitor-threads'

/** On Linux, Chromium starts with this what it encrypted with its fixed key, for want of a secret service. */
const FIXED_KEY_TAG = 'v10'

/**
 * Secrets are encrypted with a key that the system's keychain holds, and kept in a file of their
 * own. Undefined where there is no keychain, as on a Linux without a secret service. The keychain
 * may ask the user for leave, so it is first touched when a secret is needed.
 */
export function openKeychain(file: string): Keychain | undefined {
  const isLinux = process.platform === 'linux'
  if (isLinux && (safeStorage.getSelectedStorageBackend?.() ?? 'basic_text') === 'basic_text')
    return undefined
  const load = () =>
    new Map<string, string>(existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : [])

  async function seal(secret: string): Promise<string | null> {
    if (!(await safeStorage.isAsyncEncryptionAvailable())) return null
    const sealed = await safeStorage.encryptStringAsync(secret)
    const isUnprotected = isLinux && sealed.toString('latin1').startsWith(FIXED_KEY_TAG)
    return isUnprotected ? null : sealed.toString('base64')
  }

  async function set(name: string, secret: string | null): Promise<void> {
    const sealed = secret === null ? null : await seal(secret)
    // The file is read after the wait, so that two calls at once lose nothing.
    const all = load()
    if (sealed !== null) all.set(name, sealed)
    else if (!all.delete(name)) return
    writeFileSync(file, JSON.stringify([...all]), { mode: 0o600 })
  }

  async function get(name: string): Promise<string | null> {
    const sealed = load().get(name)
    if (sealed === undefined) return null
    const opened = await safeStorage.decryptStringAsync(Buffer.from(sealed, 'base64'))
    if (opened.shouldReEncrypt) await set(name, opened.result)
    return opened.result
  }

  return { get, set }
}
