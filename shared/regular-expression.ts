// Matches a user's regular expression. JavaScript's engine backtracks, and takes hours to try
// `(\w+_?)+loss` on one long key, so RE2 does the work: its time grows only with the key's length.
import { RE2JS } from 're2js'

/** An escape, a class, a group's opening, a count, or one character. */
const TOKEN = /\\.|\[(?:\\.|[^\]\\])*\]|\((?:\?<?[=!]|\?)?|\{\d+,?\d*\}|./gs
const LOOKAROUND = /^\(\?<?[=!]$/
const REPEATS = /^(?:[*+]|\{.+\})$/
const GIVES_CHOICE = /^(?:[*+?|]|\{\d+,\d*\})$/

const TOO_SLOW =
  'This could take too long. Beside a lookaround or a back-reference, a repeated group cannot hold *, +, ?, {m,n} or |.'

/** Whether a repeated group can match in several ways, as in `(a+)*` and `(a|b)+`. Backtracking tries them all. */
function repeatsChoice(source: string): boolean {
  const tokens = source.match(TOKEN) ?? []
  const open = [{ isLookaround: false, hasChoice: false }]
  for (const [at, token] of tokens.entries()) {
    if (token.startsWith('(')) open.push({ isLookaround: LOOKAROUND.test(token), hasChoice: false })
    else if (GIVES_CHOICE.test(token)) open.at(-1)!.hasChoice = true
    else if (token === ')') {
      const { isLookaround, hasChoice } = open.pop()!
      // A lookaround that has matched is never tried in another way.
      if (isLookaround || !hasChoice) continue
      if (REPEATS.test(tokens[at + 1] ?? '')) return true
      open.at(-1)!.hasChoice = true
    }
  }
  return false
}

/** Throws a `SyntaxError` for an expression that neither engine can match quickly. */
export function matcherOf(native: RegExp): (text: string) => boolean {
  try {
    const linear = RE2JS.compile(RE2JS.translateRegExp(native))
    return (text) => linear.test(text)
  } catch {
    // RE2 has no lookarounds and no back-references.
    if (repeatsChoice(native.source)) throw new SyntaxError(TOO_SLOW)
    return (text) => native.test(text)
  }
}
