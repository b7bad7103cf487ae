// The user's keys: in files, and in the agent.
import { existsSync, readFileSync } from 'node:fs'
import { createAgent, utils, type BaseAgent, type ParsedKey } from 'ssh2'
import { typeOfKey } from './known-hosts'
import type { Hop } from './ssh-config'

const OPENSSH_KEY = /BEGIN OPENSSH PRIVATE KEY-----([^-]+)/
const OPENSSH_MAGIC = 'openssh-key-v1\0'

export function agentOf(hop: Hop): string | undefined {
  const named = hop.option('identityagent')
  const windowsAgent =
    process.platform === 'win32' ? String.raw`\\.\pipe\openssh-ssh-agent` : undefined
  if (named === 'none') return undefined
  return named && named !== 'SSH_AUTH_SOCK'
    ? named.startsWith('$')
      ? process.env[named.slice(1)]
      : named
    : process.env.SSH_AUTH_SOCK || windowsAgent
}

/** OpenSSH's format leaves the public key unencrypted, after three strings and a count. */
function embeddedPublicKey(text: string): Buffer | null {
  const bytes = Buffer.from(OPENSSH_KEY.exec(text)?.[1] ?? '', 'base64')
  try {
    let at = OPENSSH_MAGIC.length
    for (let skipped = 0; skipped < 3; skipped++) at += 4 + bytes.readUInt32BE(at)
    return bytes.subarray(at + 8, at + 8 + bytes.readUInt32BE(at + 4))
  } catch {
    return null
  }
}

/** The public half of a key file, as far as it is known without the passphrase. */
function publicKeyOf(file: string): Buffer | null {
  for (const text of [file, `${file}.pub`].filter(existsSync).map((path) => readFileSync(path))) {
    const key = utils.parseKey(text)
    const found = key instanceof Error ? embeddedPublicKey(String(text)) : key.getPublicSSH()
    if (found) return found
  }
  return null
}

/** `locked` needs a passphrase, and `foreign` is a kind of key that only the system's ssh can use. */
export function readKey(
  file: string,
  passphrase?: string,
): ParsedKey | 'missing' | 'locked' | 'foreign' {
  if (!existsSync(file)) return 'missing'
  const text = readFileSync(file, 'utf8')
  // ssh2 asks for the passphrase before it finds that it does not know a FIDO key.
  const publicKey = embeddedPublicKey(text)
  if (publicKey && publicKey.length > 4 && typeOfKey(publicKey).startsWith('sk-')) return 'foreign'
  const key = utils.parseKey(text, passphrase)
  if (key instanceof Error) return /passphrase/i.test(key.message) ? 'locked' : 'foreign'
  return key.isPrivateKey() ? key : 'foreign'
}

/** For `IdentitiesOnly`: the agent, with only those of its keys that are in these files. */
export function agentLimitedTo(files: string[], socket: string): BaseAgent {
  const wanted = files.flatMap((file) => publicKeyOf(file) ?? [])
  const agent = createAgent(socket) as BaseAgent<ParsedKey>
  const getAll = agent.getIdentities.bind(agent)
  const isWanted = (key: ParsedKey) => wanted.some((one) => one.equals(key.getPublicSSH()))
  agent.getIdentities = (done) =>
    getAll((error, keys) => done(error, (keys as ParsedKey[] | undefined)?.filter(isWanted)))
  return agent
}
