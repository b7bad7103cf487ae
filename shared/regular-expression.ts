// Matches a user's regular expression. JavaScript's engine backtracks, and takes hours to try
// `(\w+_?)+loss` on one long key, so RE2 does the work: its time grows only with the key's length.
import { RE2JS } from 're2js'

/** A back-reference, another escape, a class, a group's opening, or one character. */
const TOKEN = /\\\d+|\\k<[^>]*>|\\.|\[(?:\\.|[^\]\\])*\]|\((?:\?<?[=!])?|./gs
const LOOKAROUND = /^\(\?<?[=!]$/
const BACK_REFERENCE = /^\\(?:[1-9]|k<)/
/** RE2 gives these a meaning, where JavaScript takes the letters as they stand. */
const READ_OTHERWISE = /\\[pPAzQa]|\\u\{|\[\[:/

/** Without the lookarounds and back-references that RE2 lacks. It fits all that the source does, and more. */
function loosened(source: string): string {
  let depthInLookaround = 0
  let loose = ''
  for (const token of source.match(TOKEN) ?? []) {
    if (depthInLookaround > 0) {
      if (token.startsWith('(')) depthInLookaround++
      if (token === ')') depthInLookaround--
    } else if (LOOKAROUND.test(token)) {
      depthInLookaround = 1
      loose += '(?:)'
    } else loose += BACK_REFERENCE.test(token) ? '(?:[\\s\\S]*)' : token
  }
  return loose
}

function linearOf(source: string, flags: string): RE2JS | null {
  try {
    const translated = RE2JS.translateRegExp(new RegExp(source, flags))
    return READ_OTHERWISE.test(source) ? null : RE2JS.compile(translated)
  } catch {
    return null
  }
}

/** What RE2 cannot decide alone it still rules out first, since backtracking is slowest where it fails. */
export function matcherOf(native: RegExp): (text: string) => boolean {
  const loose = loosened(native.source)
  const linear = linearOf(loose, native.flags)
  if (linear && loose === native.source) return (text) => linear.test(text)
  return (text) => (linear?.test(text) ?? true) && native.test(text)
}
