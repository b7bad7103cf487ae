// Parses a formula. Keys may hold slashes and dots, so the names are taken out first, by what the run
// has, and jsep parses the arithmetic that is left.
import jsep from 'jsep'
import { MAX_FORMULA_LENGTH, type FormulaProblem } from '@shared/layout'
import { OPERATORS } from './arithmetic'

export interface Word {
  text: string
  from: number
  to: number
}

export type Node =
  | { kind: 'number'; value: number }
  | { kind: 'name'; word: Word }
  | { kind: 'operation'; operator: string; operands: Node[] }
  | { kind: 'call'; word: Word; operands: Node[] }

export class FormulaError extends Error {
  readonly problem: FormulaProblem

  constructor(text: string, { from, to }: Pick<Word, 'from' | 'to'>) {
    super(text)
    this.problem = { text, from, to }
  }
}

export interface Vocabulary {
  /** Keys with spaces or brackets, such as `metrics/mAP50(B)`. They need no quotes where they begin with a letter. */
  oddKeys: string[]
  /** Spelt exactly so. */
  has(name: string): boolean
  /** In any spelling. */
  knows(name: string): boolean
}

const NUMBER = /(\d+\.?\d*|\.\d+)(e[-+]?\d+)?/iy
const QUOTED = /"([^"]*)"|'([^']*)'/y
const LONGEST_NAME = /[\p{L}_][\p{L}\d_./@:-]*/uy
const NAME_CHARACTER = /[\p{L}\d_.]/u
const MAX_DEPTH = 100

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at
  return pattern.exec(text)
}

/** In `train/loss/tokens`, the longest start that is a key. */
function nameAtStartOf(text: string, vocabulary: Vocabulary): string {
  for (let end = text.length; end > 0; end--)
    if (!NAME_CHARACTER.test(text[end] ?? '') && vocabulary.has(text.slice(0, end)))
      return text.slice(0, end)
  const [word] = text.split(/[/-]/)
  return vocabulary.knows(word!) ? word! : text.split('-')[0]!.replace(/\/(\d[\d.e]*)?$/, '')
}

/** The formula with `$0`, `$1`… for its names, and where each of its characters came from. */
function withoutNames(formula: string, vocabulary: Vocabulary) {
  const words: Word[] = []
  const origins: number[] = []
  let text = ''
  let depth = 0
  for (let at = 0; at < formula.length;) {
    const quoted = matchAt(QUOTED, formula, at)
    const longest = matchAt(LONGEST_NAME, formula, at)?.[0]
    const [odd] = vocabulary.oddKeys
      .filter(
        (key) =>
          formula.startsWith(key, at) && !NAME_CHARACTER.test(formula[at + key.length] ?? ''),
      )
      .sort((a, b) => b.length - a.length)
    const name = longest && (odd ?? nameAtStartOf(longest, vocabulary))
    const taken = quoted?.[0] ?? name ?? matchAt(NUMBER, formula, at)?.[0] ?? formula[at]!
    const place = { from: at, to: at + taken.length }
    // jsep forgets brackets, and `(-x)^2` needs them. So they are written as a call of `_`.
    const opensGroup = taken === '(' && !/\$\d+\s*$/.test(text)
    let piece = taken === '^' ? '**' : opensGroup ? ' _(' : taken
    if (quoted || name) {
      piece = ` $${words.length} `
      words.push({ text: quoted ? taken.slice(1, -1) : taken, ...place })
    } else if (/^["']$/.test(taken)) throw new FormulaError('This quote is not closed.', place)
    else if (!/^[-+*/%^(),\s]$|^\.?\d/.test(taken))
      throw new FormulaError(`"${taken}" has no meaning here. Put an unusual key in quotes.`, place)
    depth += taken === '(' ? 1 : taken === ')' ? -1 : 0
    if (depth > MAX_DEPTH)
      throw new FormulaError(
        `Its brackets are nested too deeply: at most ${MAX_DEPTH} levels.`,
        place,
      )
    text += piece
    origins.push(...Array.from(piece, () => at))
    at = place.to
  }
  return { text, words, origins }
}

/** jsep gives `-x ** 2` to the minus first, and mathematics to the power. */
function power(base: Node, exponent: Node): Node {
  if (base.kind === 'operation' && base.operands.length === 1 && base.operator !== '()')
    return { ...base, operands: [power(base.operands[0]!, exponent)] }
  return { kind: 'operation', operator: '**', operands: [base, exponent] }
}

export function parseFormula(formula: string, vocabulary: Vocabulary): Node {
  const whole = { from: 0, to: formula.length }
  if (formula.length > MAX_FORMULA_LENGTH)
    throw new FormulaError(`A formula has at most ${MAX_FORMULA_LENGTH} characters.`, whole)
  const { text, words, origins } = withoutNames(formula, vocabulary)
  const wordOf = (node: jsep.Expression) =>
    node.type === 'Identifier' ? words[Number(/\d+/.exec(String(node.name))?.[0])] : undefined

  function convert(parsed: jsep.Expression): Node {
    const node = parsed as jsep.CoreExpression
    if (node.type === 'Literal') return { kind: 'number', value: Number(node.value) }
    if (node.type === 'Identifier') return { kind: 'name', word: wordOf(node)! }
    if (node.type === 'UnaryExpression')
      return { kind: 'operation', operator: node.operator, operands: [convert(node.argument)] }
    if (node.type === 'BinaryExpression' && OPERATORS.some((one) => one === node.operator)) {
      const [left, right] = [convert(node.left), convert(node.right)]
      if (node.operator === '**') return power(left, right)
      return { kind: 'operation', operator: node.operator, operands: [left, right] }
    }
    if (node.type === 'CallExpression' && node.callee.name === '_' && node.arguments.length === 1)
      return { kind: 'operation', operator: '()', operands: [convert(node.arguments[0]!)] }
    const word = node.type === 'CallExpression' && wordOf(node.callee)
    if (word) return { kind: 'call', word, operands: node.arguments.map(convert) }
    const second = node.type === 'Compound' && node.body[1]
    throw new FormulaError(
      formula.trim() === '' ? 'The formula is empty.' : 'An operator or a value is missing.',
      (second && wordOf(second)) || whole,
    )
  }

  try {
    return convert(jsep(text))
  } catch (error) {
    const { index, description } = error as { index?: number; description?: string }
    if (index === undefined) throw error
    const from = origins[index] ?? formula.length
    throw new FormulaError(`${description?.replace(/ ?\$\d*/g, '')}.`, { from, to: from + 1 })
  }
}
