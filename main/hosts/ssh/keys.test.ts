import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { utils } from 'ssh2'
import { expect, onTestFinished, test } from 'vitest'
import { readKey } from './keys'

const counted = (bytes) => {
  const length = Buffer.alloc(4)
  length.writeUInt32BE(bytes.length)
  return Buffer.concat([length, Buffer.from(bytes)])
}

/** A FIDO key cannot be made without its device, so a locked key is given the public half of one. */
function withType(key, type) {
  const [first, ...lines] = key.trim().split('\n')
  const last = lines.pop()
  const bytes = Buffer.from(lines.join(''), 'base64')
  const at = bytes.indexOf('ssh-ed25519') - 8
  const publicKey = Buffer.concat([type, Buffer.alloc(32), 'ssh:'].map(counted))
  const rest = bytes.subarray(at + 4 + bytes.readUInt32BE(at))
  const body = Buffer.concat([bytes.subarray(0, at), counted(publicKey), rest])
  return `${first}\n${body.toString('base64')}\n${last}\n`
}

test.each([
  ['ssh-ed25519', 'locked'],
  ['sk-ssh-ed25519@openssh.com', 'foreign'],
  ['sk-ecdsa-sha2-nistp256@openssh.com', 'foreign'],
])('a key of type %s with a passphrase is %s', (type, verdict) => {
  const folder = mkdtempSync(join(tmpdir(), 'stepwatch-test-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const options = { passphrase: 'open sesame', cipher: 'aes256-ctr', rounds: 1 }
  writeFileSync(
    join(folder, 'key'),
    withType(utils.generateKeyPairSync('ed25519', options).private, type),
  )
  expect(readKey(join(folder, 'key'))).toBe(verdict)
})
