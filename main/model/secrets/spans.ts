// Finds the secrets in a text. All that is redacted for the catalog, or masked on its way out of
// the machine, is found here.
import { isSecretAfterWord, looksGenerated } from './names'

/** `quote` is the length of the quotation mark on either side of it. */
export interface SecretSpan {
  from: number
  to: number
  quote: number
}
type Judge = (name: string, value: string) => boolean

const KNOWN_TOKENS = new RegExp(
  [
    String.raw`\bhf_[A-Za-z0-9]{20,200}`,
    String.raw`\b(?:sk|rk)-[\w-]{20,300}`,
    String.raw`\b(?:gh[pousr]|github_pat|wandb_v1|gsk)_\w{20,300}`,
    String.raw`\b(?:glpat|xox[abprs]|pypi)-(?=[\w-]*\d)[\w-]{10,400}`,
    String.raw`\b(?:AKIA|ASIA)[A-Z0-9]{16}\b`,
    String.raw`\bAIza[\w-]{35}`,
    String.raw`\beyJ[\w-]{8,2000}\.eyJ[\w-]{8,4000}\.[\w-]{8,2000}`,
    String.raw`(?<=\bBearer )[\w.~+/=-]{8,2000}`,
    // A URL's password may hold / and @. In `host:8080/a?to=me@host` there is none.
    String.raw`(?<=:\/\/[^\s/:@]{0,100}:)(?!\d{1,5}[/?#,])(?:[^\s"'/]{1,300}|[^\s"'@]{1,300})(?=@)`,
    String.raw`(?<=\bhttps?:\/\/)[^\s/:@?#"']{1,300}(?=(?::|:x-oauth-basic)?@)`,
    String.raw`(?<=[?&](?:[\w-]{0,20}[Ss]ignature|sig|hmac|jwt|AWSAccessKeyId)=)[^\s"'&;#]{1,2000}`,
    String.raw`(?<=hooks\.slack\.com\/services\/|discord(?:app)?\.com\/api\/webhooks\/|api\.telegram\.org\/bot)[\w/:-]{10,300}`,
    String.raw`(?<=\bwandb["', ]{1,6}login["', ]{1,6}(?:--relogin["', ]{1,6})?)\w{20,200}`,
    String.raw`(?<=\bcurl\b[^\n]{0,300} (?:-u|--user) ["']?[^\s:]{1,100}:)[^\s"']{1,300}`,
  ].join('|'),
  'g',
)

/** A private key's body, up to its END line. One that was cut off goes on while it is base64. */
const PRIVATE_KEY =
  /(?<=-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----)(?:[^]{1,12000}?(?=-----END )|(?:(?:\s|\\n){1,40}[A-Za-z\d+/=]{16,8000}){1,200})/g

/** Between two words of a shell line, which may go on after a backslash. */
const GAP = String.raw`(?:\s|\\\r?\n){1,80}(?!-|\\\r?\n)`
const QUOTED = String.raw`"[^"]{0,2000}"|'[^']{0,2000}'|\\"[^"]{0,2000}"|\[[^\]]{0,2000}\]`
const SHELL_WORD = String.raw`(?:${QUOTED}|[^\s"'&;|}]{1,2000})`
const COLON = String.raw`(?:\\?["']\s{0,5}:\s{0,5}|:(?![:/])[ \t]{0,5})`
const AUTH_SCHEME = String.raw`(?:(?:Bearer|Basic|[Tt]oken) )?`
/** Between two items of a list, as Python, JSON or YAML print it. */
const NEXT_ITEM = String.raw`(?:\\?["'],\s{0,80}|["']?\r?\n[ \t]{0,80}- )(?!\\?["']?-)`

/** The value is only looked at, so that a secret inside a harmless one is found too. */
const named = (name: string, between: string, value: string) =>
  new RegExp(String.raw`(?<![\w.-]|:\/\/)(?<name>${name})${between}(?=(?<value>${value}))`, 'g')

const FLAG = String.raw`--?[\w.-]{1,80}`
const NAME = String.raw`[\w.-]{1,80}`
const NAMED_VALUES = [
  // --api_keys one two
  named(
    String.raw`--?[\w.-]{0,80}(?:keys|tokens)`,
    GAP,
    String.raw`${SHELL_WORD}(?:[ \t]{1,20}(?![-<>#]|\d>|\\\r?\n)${SHELL_WORD}){0,20}`,
  ),
  // --name value, --name=value, ['--name', 'value']
  named(FLAG, `(?:${NEXT_ITEM}|${GAP}|=)`, SHELL_WORD),
  // NAME=value, name = value, "name": "value", Name: value
  named(
    NAME,
    `(?:=| {1,40}= {1,5}|${COLON}${AUTH_SCHEME})`,
    String.raw`${QUOTED}|[^\s"'&;,}]{1,2000}`,
  ),
]
/** WANDB.API_KEY value, ['WANDB.API_KEY', 'value'] */
const WORD_AND_VALUE = named(NAME, `(?:${NEXT_ITEM}|[ \t]{1,20}(?![-=:]))`, SHELL_WORD)
/** 'secrets': {…}, or the indented lines under `secrets:` */
const GROUPS = [
  named(NAME, `(?:=|${COLON})`, String.raw`\{(?:[^{}]|\{[^{}]{0,2000}\}){0,4000}\}`),
  new RegExp(
    String.raw`^(?<indent> {0,40})(?<name>${NAME}):(?=(?<value>(?:\r?\n\k<indent>[ -] .{0,2000}){1,100}))`,
    'gm',
  ),
]
const ITEM_OF_GROUP = new RegExp(
  String.raw`(?:${COLON}|^ *- )(?=(?<value>${QUOTED}|[^\s"',{}:]{1,2000}(?![^\s,}])))`,
  'gm',
)

/** Taking a statement apart is slow, so only those with one of these words are. */
const CUE =
  /token(?![a-z])|tokens(?![a-z/]|[\s=:]*\d)|keys?(?![a-z])|secret|pass|(?<![a-z])(?:pwd?|pat)(?![a-z])|auth|cred|cookie|webhook/gi
/** A statement goes on after a backslash or a comma, and in the lines that are indented under it. */
const STATEMENT_END = /(?<![\\,]|[\\,]\r)(?:\r\n|\n|\r(?!\n))(?![ \t-])|$/g

function spanOf(from: number, value: string): SecretSpan {
  const quote = /^(\\?["']).*\1$/s.exec(value)?.[1]?.length ?? 0
  return { from: from + quote, to: from + value.length - quote, quote }
}

/** "The cost per token: cheap." is a sentence, and no name with its value. */
const isProse = (before: string, written: string, value: string) =>
  /\p{L} $/u.test(before) &&
  /^(?!pass)[a-z]+:/i.test(written) &&
  /^[("]?\p{L}[\p{Ll}'’-]*[.!?)"]*$/u.test(value) &&
  !looksGenerated(value)

function* valuesOf(text: string, pattern: RegExp) {
  for (const found of text.matchAll(pattern)) {
    const { name = '', value = '' } = found.groups!
    const span = spanOf(found.index + found[0].length, value)
    const before = text.slice(Math.max(0, found.index - 2), found.index)
    if (!isProse(before, found[0], value))
      yield { name, span, value: text.slice(span.from, span.to) }
  }
}

const moved = (span: SecretSpan, by: number): SecretSpan => ({
  ...span,
  from: span.from + by,
  to: span.to + by,
})

function* namedSecrets(text: string, isSecret: Judge): Generator<SecretSpan> {
  for (const pattern of NAMED_VALUES)
    for (const { name, value, span } of valuesOf(text, pattern))
      if (!value.startsWith('{') && isSecret(name, value)) yield span
  for (const { name, value, span } of valuesOf(text, WORD_AND_VALUE))
    if (isSecretAfterWord(name, value)) yield span
  for (const pattern of GROUPS)
    for (const group of valuesOf(text, pattern))
      for (const { value, span } of valuesOf(group.value, ITEM_OF_GROUP))
        if (isSecret(`${group.name}.item`, value)) yield moved(span, group.span.from)
}

/** In no order, and they may overlap. */
export function* secretSpans(text: string, isSecret: Judge): Generator<SecretSpan> {
  for (const pattern of [KNOWN_TOKENS, PRIVATE_KEY])
    for (const found of text.matchAll(pattern))
      yield { from: found.index, to: found.index + found[0].length, quote: 0 }
  let end = 0
  for (const { index } of text.matchAll(CUE)) {
    if (index < end) continue
    let start = index
    while (start > end && text[start - 1] !== '\n' && text[start - 1] !== '\r') start--
    STATEMENT_END.lastIndex = index
    end = STATEMENT_END.exec(text)!.index
    for (const span of namedSecrets(text.slice(start, end), isSecret)) yield moved(span, start)
  }
}
