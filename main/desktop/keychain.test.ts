import { existsSync, readFileSync } from 'node:fs'
import { beforeEach, expect, test, vi } from 'vitest'
import { Workspace } from '../testing/workspace'
import { openKeychain } from './keychain'

const system = vi.hoisted(() => ({ tag: '' }))
vi.mock('electron', () => ({
  safeStorage: {
    getSelectedStorageBackend: () => 'gnome_libsecret',
    isAsyncEncryptionAvailable: async () => true,
    encryptStringAsync: async (text) => Buffer.from(system.tag + text),
    decryptStringAsync: async (sealed) => ({
      result: sealed.toString().slice(3),
      shouldReEncrypt: !sealed.toString().startsWith(system.tag),
    }),
  },
}))

let file, keychain
beforeEach(() => {
  system.tag = 'v11'
  file = new Workspace().path('secrets.json')
  keychain = openKeychain(file)
})

test('secrets that are set at once are all kept, and move to a new key when read', async () => {
  await Promise.all([keychain.set('a', 'one'), keychain.set('b', 'two')])
  await keychain.set('a', null)
  system.tag = 'v12'
  expect([await keychain.get('a'), await keychain.get('b')]).toEqual([null, 'two'])
  expect(JSON.parse(readFileSync(file, 'utf8'))).toEqual([['b', btoa('v12two')]])
})

test.runIf(process.platform === 'linux')('nothing is kept under the fixed key', async () => {
  system.tag = 'v10'
  await keychain.set('a', 'one')
  expect(existsSync(file)).toBe(false)
})
