// Most lines of a long log are of a few kinds that hold nothing but a position and metrics. Their
// template shows that once, which spares each line the search for bars, tables, dicts and errors.
import { mayNamePath } from './named-paths'
import { findKnownNumbers, type LineNumbers } from './numbers'
import { hasSpelling } from './profiles'
import type { Shape } from './shape'
import { maySignal, namesPhase } from './signals'

/** ASCII that opens with a word, and has no dict, no bar's clock and no blank bar. */
const PLAIN = /^\[?[A-Za-z](?!.*(?:\{(?!\})|\[\{\}:|"$))[ -~\t]*$/
const plainShapes = new WeakMap<Shape, boolean>()

function isPlain({ template }: Shape, line: string): boolean {
  const { text, isFamiliar, startsWithPosition } = template
  const isOdd =
    maySignal(text) || namesPhase(text) || mayNamePath(text) || /^wandb|^Progress| {40}/.test(line)
  return isFamiliar && startsWithPosition && PLAIN.test(text) && !isOdd
}

/** Null for any other line. It changes only the speed: the long way gives the same. */
export function plainNumbers(line: string): LineNumbers | null {
  const found = findKnownNumbers(line)
  if (!found) return null
  if (!plainShapes.has(found.shape)) plainShapes.set(found.shape, isPlain(found.shape, line))
  return plainShapes.get(found.shape) && !hasSpelling(line) ? found : null
}
