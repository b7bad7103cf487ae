// Decides from a name, and where that is unclear from its value, whether the value is a secret.
import { memoized } from '@shared/memoized'
import { REDACTED } from '@shared/model'
import { wordsOf } from '../roles'

const SECRET_WORD =
  /^(secrets?|passwords?|passwd|passphrase|credentials?|creds|auth|authorization|cookie|webhook)$/
/** `pad_token` and `cache_key` are settings; `hub_token` and `api_key` are not. */
const HARMLESS_TOKEN =
  /^(pad|eos|bos|unk|sep|cls|mask|start|end|stop|special|placeholder|initializer|per|max|min|image|class)$/
const HARMLESS_KEY =
  /^(cache|model|ckpt|checkpoint|metric|monitor|label|text|sort|data|dataset|state|run|s3|object)$/
const SECRET_KEY =
  /^(api|access|secret|private|license|account|auth|client|encryption|signing|ssh|master|service|subscription|wandb|comet|neptune|aws|azure|hf|kaggle|openai|anthropic|gemini|cohere|mistral|groq)$/
/** `db_pass` is a password; `forward_pass` is not. */
const HARMLESS_PASS = /^(forward|backward|first|second|last|single|multi|two|per|low|high|band)$/
/** `hftoken` and `APIKEY` have no mark between their words. */
const JOINED_WORDS =
  /^(api|access|auth|secret|private|hf|hub|gh|github|wandb|openai|bearer|session|refresh)((?:token|key)s?)$|^(\w+)(password)$/
const COUNTING_WORD = /^(max|min|num|n)$/
/** `--use_auth_token True` switches something on, and holds no token. */
const SWITCH_VALUE = /^(true|false|none|null)$/i
/** `loss`, `eval/top1`: short words, which a generated key is not. */
const METRIC_NAME = /^[a-z]{1,15}\d{0,2}(?:[_/.@-](?:[a-z]{1,15}\d{0,2}|\d{1,3})){0,5}$/
const QUANTITY =
  /^[-+]?(?:[\d.,]{1,24}(?:e[-+]?\d+)?|nan|inf)(?:[%kMG]|[mµun]?s|\/\w{1,12})?[)|\]]?$/i

/** A long run of letters and digits, or a shorter one that mixes them and both cases. */
export function looksGenerated(value: string): boolean {
  return (value.match(/[a-z\d]{8,}/gi) ?? []).some((run) => {
    const changes = run.match(/[a-z](?=\d)|\d(?=[a-z])/gi)?.length ?? 0
    const hasBothCases = /[a-z]/.test(run) && /[A-Z]/.test(run)
    return run.length >= 16 ? changes > 0 : changes > 1 && hasBothCases
  })
}

const partsOf = memoized((name) =>
  wordsOf(name).flatMap((word) => JOINED_WORDS.exec(word)?.slice(1).filter(Boolean) ?? word),
)

function isSecretName(name: string, value: string): boolean {
  const words = partsOf(name)
  const last = words.at(-1) ?? ''
  const previous = words.at(-2) ?? ''
  const isVariable = name === name.toUpperCase()
  if (last === 'token') {
    const isCount = /^\d+$/.test(value) && words.some((word) => COUNTING_WORD.test(word))
    return !isCount && !HARMLESS_TOKEN.test(previous)
  }
  if (last === 'key') {
    if (isVariable || SECRET_KEY.test(previous)) return true
    if (words.length === 1) return !METRIC_NAME.test(value)
    return !HARMLESS_KEY.test(previous) && looksGenerated(value)
  }
  if (last === 'keys' || last === 'tokens')
    return SECRET_KEY.test(previous) || (words.length === 1 && looksGenerated(value))
  if (/^(pass|pwd|pw|pat)$/.test(last)) {
    // `PWD` is a folder.
    if (words.length === 1) return name !== 'PWD' && looksGenerated(value)
    return isVariable || !(HARMLESS_PASS.test(previous) || QUANTITY.test(value))
  }
  return SECRET_WORD.test(last) || words.some((word) => /^(secret|password|webhook)$/.test(word))
}

/** A name with dots is a path in a tree: all text under `secrets` or `api_keys` is secret. */
export function isSecret(name: string, value: string): boolean {
  const plain = value.replace(/^["']|["']$/g, '')
  if (SWITCH_VALUE.test(plain)) return false
  if (isSecretName(name, plain)) return true
  const groups = name.split('.').slice(0, -1)
  return !QUANTITY.test(plain) && groups.some((group) => holdsSecrets(group, plain))
}

/** `token.dropout: linear` is a setting, so a group named in the singular needs a generated value. */
function holdsSecrets(group: string, value: string): boolean {
  const isClear = !/(token|key|pass|auth)$/i.test(group)
  return isSecretName(group, value) && (isClear || looksGenerated(value))
}

/** Stricter, since a log is full of metrics such as `ms/token: 12` and `"key": "Loss"`. */
export function isPrintedSecret(name: string, value: string): boolean {
  if (value === REDACTED || /^(\{|\[[^"']*$|$)/.test(value)) return false
  if (QUANTITY.test(value) && !/(password|passwd|secret|pwd)$/i.test(name)) return false
  if (/^key$/i.test(name)) return looksGenerated(value)
  return isSecret(name, value)
}

/**
 * A name without a flag's dashes that is followed by its value, as in `--opts WANDB.API_KEY abc`.
 * In `HF_TOKEN is not set` the next word is no value, so it must look like one.
 */
export const isSecretAfterWord = (word: string, value: string): boolean =>
  /^[A-Za-z][\w.]*$/.test(word) &&
  (looksGenerated(value) || /^[A-Z_]+(\.[A-Z_]+)+$/.test(word)) &&
  isSecret(word, value)
