// The endpoint and the token, found as the Hub's own tools find them.
import { readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { UsageError } from '@shared/errors'

export type Environment = Record<string, string | undefined>

const DEFAULT_ENDPOINT = 'https://huggingface.co'

/** Without a trailing slash, and without any user name or password. */
export function endpointOf(env: Environment): string {
  const text = env.HF_ENDPOINT?.trim() || DEFAULT_ENDPOINT
  const url = URL.canParse(text) ? new URL(text) : null
  if (!url || !/^https?:$/.test(url.protocol))
    throw new UsageError(`HF_ENDPOINT must be an address such as ${DEFAULT_ENDPOINT}.`)
  return url.origin + url.pathname.replace(/\/+$/, '')
}

function expand(path: string, env: Environment): string {
  return path
    .replace(/^~(?=$|[\\/])/, () => homedir())
    .replace(
      /\$(\w+)|\$\{(\w+)\}|%(\w+)%/g,
      (whole, bare?: string, braced?: string, windows?: string) =>
        env[(bare ?? braced ?? windows)!] ?? whole,
    )
}

export function tokenPath(env: Environment): string {
  const home = env.HF_HOME || join(env.XDG_CACHE_HOME || '~/.cache', 'huggingface')
  return expand(env.HF_TOKEN_PATH || join(home, 'token'), env)
}

const cleaned = (token = '') => token.replace(/[\r\n]/g, '').trim()

function storedToken(env: Environment): string {
  try {
    return readFileSync(tokenPath(env), 'utf8')
  } catch {
    return ''
  }
}

export function findToken(env: Environment): string {
  const token =
    cleaned(env.HF_TOKEN) || cleaned(env.HUGGING_FACE_HUB_TOKEN) || cleaned(storedToken(env))
  if (!token)
    throw new Error(
      `There is no Hugging Face token in HF_TOKEN or in ${tokenPath(env)}. Log in with: hf auth login`,
    )
  // fetch would refuse it too, with a message that quotes it.
  if (!/^[!-~]+$/.test(token))
    throw new Error('The Hugging Face token holds characters that no token has.')
  return token
}
