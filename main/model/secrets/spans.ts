// Finds the secrets in a text. All that is redacted for the catalog, or masked on its way out of
// the machine, is found here.
import { SECRET_FORMS } from './forms'
import { isSecretAfterWord, looksGenerated } from './names'

/** `quote` is the length of the quotation mark on either side of it. */
export interface SecretSpan {
  from: number
  to: number
  quote: number
}
type Judge = (name: string, value: string) => boolean

/** No secret, with its name, is longer. */
export const LONGEST_SECRET = 16 * 1024

/** Between two words of a shell line, which may go on after a backslash. */
const GAP = String.raw`(?:\s|\\\r?\n){1,80}(?!-|\\\r?\n)`
const QUOTED = String.raw`"[^"]{0,2000}"|'[^']{0,2000}'|\\"[^"]{0,2000}"|\[[^\]]{0,2000}\]`
const SHELL_WORD = String.raw`(?:${QUOTED}|[^\s"'&;|}]{1,2000})`
const COLON = String.raw`(?:\\?["']\s{0,5}:\s{0,5}| {0,80}:(?![:/])[ \t]{0,80})`
const AUTH_SCHEME = String.raw`(?:(?:Bearer|Basic|[Tt]oken) )?`
/** Between two items of a list, as Python, JSON or YAML print it. */
const NEXT_ITEM = String.raw`(?:\\?["'],\s{0,80}|["']?\r?\n[ \t]{0,80}- )(?!(?:b?\\?["'])?-)`
/** Of a Python literal such as b'abc'. */
const LITERAL_PREFIX = String.raw`(?:[bu](?=\\?["']))?`
/** The wall of a table's cell. A log is masked as Latin-1, where a box character is three. */
const WALL = String.raw`(?:[|│┃║]|\xe2\x94[\x82\x83]|\xe2\x95\x91)`
const PLAIN_VALUE = String.raw`${QUOTED}|[^\s"'&;,}]{1,2000}`

/** It is tried where a name begins. The value is only looked at, and is no part of the match. */
const named = (name: string, between: string, value: string) =>
  new RegExp(
    String.raw`(?<!:\/\/)(?<name>${name})${between}${LITERAL_PREFIX}(?=(?<value>${value}))`,
    'my',
  )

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
  named(NAME, `(?:=| {1,80}= {1,80}|${COLON}${AUTH_SCHEME})`, PLAIN_VALUE),
  // name ........ value
  named(NAME, String.raw` {0,5}\.{3,200} {1,5}`, String.raw`\S{1,2000}(?: \S{1,100}){0,8}`),
  // | name | value |, | API key | str | value |
  named(
    String.raw`(?<=(?:^|${WALL}) {0,80}(?:[A-Za-z]{1,20} )?)${NAME}`,
    String.raw` {0,80}${WALL}(?: {0,80}str {0,80}${WALL})? {0,200}`,
    String.raw`(?!${WALL})\S.{0,2000}?(?= {0,200}(?:${WALL}|$))`,
  ),
  // {'name': 'NAME', 'value': 'value'}, and the same in YAML
  named(NAME, String.raw`\\?["']?,?\s{0,80}(?:\\?["'])?\b[Vv]alue(?:=|${COLON})`, PLAIN_VALUE),
]
/** WANDB.API_KEY value, ['WANDB.API_KEY', 'value'] */
const WORD_AND_VALUE = named(NAME, `(?:${NEXT_ITEM}|[ \t]{1,80}(?![-=:]))`, SHELL_WORD)
/** 'secrets': {…}, or the indented lines under `secrets:` */
const GROUPS = [
  named(NAME, `(?:=|${COLON})`, String.raw`\{(?:[^{}]|\{[^{}]{0,2000}\}){0,4000}\}`),
  named(
    `(?<=^(?<indent> {0,40}))${NAME}`,
    ':',
    String.raw`(?:\r?\n\k<indent>[ -] .{0,2000}){1,100}`,
  ),
]
const ITEM_OF_GROUP = new RegExp(
  String.raw`(?:${COLON}|^ *- )${LITERAL_PREFIX}(?=(?<value>${QUOTED}|[^\s"',{}:]{1,2000}(?![^\s,}])))`,
  'gm',
)

/** Every secret's name holds one of these words, so no other name is looked at. */
const CUE =
  /token(?![a-z])|tokens(?![a-z/]|[\s=:]*\d+\b)|keys?(?![a-z])|secret|pass|(?<![a-z])(?:pwd?|pat)(?![a-z])|auth|cred|cookie|webhook/gi
const NAME_CHARACTER = /[\w.-]/
const REST_OF_NAME = /[\w.-]*/y
/** A statement goes on after a backslash or a comma, and in the lines that are indented under it. */
const STATEMENT_END = /(?<![\\,]|[\\,]\r)(?:\r\n|\n|\r(?!\n))(?![ \t-])|$/g

function spanOf(from: number, value: string): SecretSpan {
  const quote = /^(\\?["']).*\1$/s.exec(value)?.[1]?.length ?? 0
  return { from: from + quote, to: from + value.length - quote, quote }
}

/** "The cost per token: cheap." is a sentence, and no name with its value. */
const isProse = (before: string, written: string, value: string) =>
  /\p{L} $/u.test(before) &&
  /^(?!pass)[a-z]+ ?(?::|\.{3})/i.test(written) &&
  /^[("]?\p{L}[\p{Ll}'’-]*[.!?)"]*$/u.test(value) &&
  !looksGenerated(value)

function valueOf(text: string, found: RegExpExecArray | null) {
  if (!found) return null
  const { name = '', value = '' } = found.groups!
  const before = text.slice(Math.max(0, found.index - 2), found.index)
  if (isProse(before, found[0], value)) return null
  const span = spanOf(found.index + found[0].length, value)
  return { name, span, value: text.slice(span.from, span.to) }
}

/** The secrets that the name at `start` gives away. */
function namedSecrets(text: string, start: number, isSecret: Judge): SecretSpan[] {
  function valueBy(pattern: RegExp) {
    pattern.lastIndex = start
    return valueOf(text, pattern.exec(text))
  }
  const spans: SecretSpan[] = []
  for (const pattern of NAMED_VALUES) {
    const found = valueBy(pattern)
    if (found && !found.value.startsWith('{') && isSecret(found.name, found.value))
      spans.push(found.span)
  }
  const next = valueBy(WORD_AND_VALUE)
  if (next && isSecretAfterWord(next.name, next.value)) spans.push(next.span)
  for (const pattern of GROUPS) {
    const group = valueBy(pattern)
    if (!group) continue
    for (const found of group.value.matchAll(ITEM_OF_GROUP)) {
      const item = valueOf(group.value, found)
      if (!item || !isSecret(`${group.name}.item`, item.value)) continue
      const { from, to, quote } = item.span
      spans.push({ from: group.span.from + from, to: group.span.from + to, quote })
    }
  }
  return spans
}

export function* spansOfForms(text: string, forms: RegExp[]): Generator<SecretSpan> {
  for (const pattern of forms)
    for (const found of text.matchAll(pattern)) {
      const to = found.index + found[0].length
      yield { from: to - found.groups!.secret!.length, to, quote: 0 }
    }
}

/** In no order, and they may overlap. */
export function* secretSpans(text: string, isSecret: Judge): Generator<SecretSpan> {
  yield* spansOfForms(text, SECRET_FORMS)
  let nameEnd = 0
  let statementEnd = 0
  for (const { index } of text.matchAll(CUE)) {
    if (index < nameEnd) continue
    let start = index
    while (NAME_CHARACTER.test(text.charAt(start - 1))) start--
    REST_OF_NAME.lastIndex = STATEMENT_END.lastIndex = index
    nameEnd = index + REST_OF_NAME.exec(text)![0].length
    if (index >= statementEnd) statementEnd = STATEMENT_END.exec(text)!.index
    yield* namedSecrets(text.slice(0, statementEnd), start, isSecret)
  }
}
