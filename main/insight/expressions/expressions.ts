// A run's expressions: those that its project has named, and any formula that is asked for as a key.
import type { NamedExpression } from '@shared/layout'
import type { RunDetail, Setting } from '@shared/model'
import { suggestion } from '@shared/suggestion'
import { metricIdentity, splitOf } from '../../model/roles'
import { settingId } from '../../model/settings/names'
import type { Metric } from '../series/metric'
import type { RunMetrics } from '../series/metrics'
import type { ChunksOf } from '../series/parts'
import type { StoredRun } from '../stored-run'
import { settingIn } from '../table/profile'
import { FUNCTIONS, operate, type Operand, type Values } from './arithmetic'
import { partsOf, valuesOf } from './curve-values'
import { FormulaError, parseFormula, type Node, type Word } from './syntax'

interface ExpressionScope {
  /** The leader of each role first. */
  metrics: Metric[]
  /** By their ids. */
  settings: Record<string, Setting>
  facts: Record<string, Setting>
  named: NamedExpression[]
  chunksOf: ChunksOf
}

const HELD_OUT = ['test', 'eval'] as const
const MAX_UNNAMED_KEPT = 4

const namesIn = (node: Node): Word[] =>
  node.kind === 'name' ? [node.word] : node.kind === 'number' ? [] : node.operands.flatMap(namesIn)

export class Expressions {
  private readonly byKey: Map<string, Metric>
  private readonly results = new Map<string, Metric>()
  /** The series that the last formula used, since the next is often the same one with a change. */
  private lastRead = new Map<Metric, Values>()
  /** The named ones that are being worked out, the outermost first. A layout's limit on them bounds the depth. */
  private readonly open: string[] = []

  constructor(private readonly scope: ExpressionScope) {
    this.byKey = new Map(scope.metrics.map((metric) => [metric.key, metric]))
  }

  /** Those that can be worked out for this run. A series of the run keeps its own name. */
  named(): Metric[] {
    return this.scope.named.flatMap(({ name }) => (!this.byKey.has(name) && this.find(name)) || [])
  }

  /** Undefined if the run lacks what it needs. */
  find(nameOrFormula: string): Metric | undefined {
    try {
      return this.get(nameOrFormula)
    } catch (error) {
      if (error instanceof FormulaError) return undefined
      throw error
    }
  }

  /** Throws a `FormulaError`. */
  get(key: string): Metric {
    const known = this.results.get(key)
    if (known) return known
    const { formula = key } = this.definitionOf(key) ?? {}
    this.open.push(key)
    try {
      const { result, inputs } = this.compute(formula)
      const parts = partsOf(result)
      // What is worked out from held-out data is held out itself.
      const inherited = HELD_OUT.find((one) => inputs.some((input) => input.split === one))
      const split = inherited ?? (formula === key ? null : splitOf(key))
      const lane = parts[0]?.stream.lane ?? ''
      const metric: Metric = {
        key,
        formula,
        inputs: [...new Set(inputs.flatMap((input) => input.inputs ?? input))],
        role: 'other',
        split,
        rank: null,
        hidden: false,
        lane,
        parts,
        foldedRanks: [],
      }
      this.keep(metric)
      return metric
    } finally {
      this.open.pop()
    }
  }

  /** Each holds all its values, and an editor asks for a new formula at every key. */
  private keep(metric: Metric): void {
    const unnamed = [...this.results.keys()].filter((key) => !this.definitionOf(key))
    if (unnamed.length >= MAX_UNNAMED_KEPT) this.results.delete(unnamed[0]!)
    this.results.set(metric.key, metric)
  }

  private definitionOf(name: string): NamedExpression | undefined {
    return this.scope.named.find((one) => one.name === name)
  }

  private compute(formula: string): { result: Values; inputs: Metric[] } {
    const tree = parseFormula(formula, {
      oddKeys: [...this.byKey.keys()].filter(
        (key) => /[^\p{L}\d_./@:-]/u.test(key) && formula.includes(key),
      ),
      has: (name) => this.byKey.has(name) || !!this.definitionOf(name) || FUNCTIONS.has(name),
      knows: (name) =>
        name === 'step' || !!this.seriesLike(name) || this.constant(name) !== undefined,
    })
    const curves = new Map<string, Values | undefined>()
    const read = new Map<Metric, Values>()
    for (const word of namesIn(tree)) {
      const named = !curves.has(word.text) && this.series(word)
      if (!named) continue
      const metric = this.byKey.get(`${named.key} (mean of ranks)`) ?? named
      read.set(metric, this.lastRead.get(metric) ?? valuesOf(metric, this.scope.chunksOf))
      curves.set(word.text, read.get(metric))
    }
    if (read.size > 0) this.lastRead = read
    const result = this.evaluate(tree, curves)
    if (typeof result !== 'number') return { result, inputs: [...read.keys()] }
    throw new FormulaError('A formula needs at least one series.', { from: 0, to: formula.length })
  }

  private evaluate(node: Node, curves: Map<string, Values | undefined>): Operand {
    if (node.kind === 'number') return node.value
    if (node.kind === 'name') return curves.get(node.word.text) ?? this.other(node.word, curves)
    const operands = node.operands.map((operand) => this.evaluate(operand, curves))
    if (node.kind === 'operation') return operate(node.operator, operands)
    const { word } = node
    const called = FUNCTIONS.get(word.text)
    const names = [...FUNCTIONS.keys()]
    if (!called) {
      const hint = suggestion(word.text, names) || ` There are: ${names.join(', ')}.`
      throw new FormulaError(`There is no function "${word.text}".${hint}`, word)
    }
    const result = called.apply(operands)
    if (result === null) throw new FormulaError(`Write it as ${called.usage}.`, word)
    return result
  }

  private series(word: Word): Metric | undefined {
    const { text } = word
    const own = this.byKey.get(text)
    if (own || !this.definitionOf(text)) {
      // `lr` is the schedule if one was logged under any name. `settings.lr` is always the setting.
      return own ?? (/^(settings|facts)\./.test(text) ? undefined : this.seriesLike(text))
    }
    if (this.open.includes(text))
      throw new FormulaError(`"${text}" is defined through itself.`, word)
    try {
      return this.get(text)
    } catch (error) {
      if (!(error instanceof FormulaError)) throw error
      throw new FormulaError(`In "${text}": ${error.message}`, word)
    }
  }

  /** A role's leader, or `val_loss` for `eval/loss`. */
  private seriesLike(name: string): Metric | undefined {
    const { metrics } = this.scope
    const identity = metricIdentity({ key: name, split: splitOf(name), rank: null })
    return (
      metrics.find(({ role }) => role === name && role !== 'other') ??
      metrics.find((metric) => metricIdentity(metric) === identity)
    )
  }

  private constant(name: string): Setting | undefined {
    const [, kind, own = name] = /^(settings|facts)\.(.+)$/.exec(name) ?? []
    const { settings, facts } = this.scope
    const fact = kind !== 'settings' && Object.hasOwn(facts, own) ? facts[own] : undefined
    return fact ?? (kind === 'facts' ? undefined : settingIn({ settings }, own))
  }

  /** `step` has the steps of the formula's first series. */
  private other(word: Word, curves: Map<string, Values | undefined>): Operand {
    const [first] = curves.values()
    const countsEpochs = first?.source.parts[0]?.part.clock.kind === 'epochs'
    if (word.text === 'step' || (word.text === 'epoch' && countsEpochs))
      return first ? { ...first, values: first.steps } : 0
    const value = this.constant(word.text)
    if (typeof value === 'number') return value
    if (value !== undefined) throw new FormulaError(`"${word.text}" is not a number.`, word)
    const { named, settings, facts } = this.scope
    const known = [
      ...this.byKey.keys(),
      ...named.map(({ name }) => name),
      ...Object.keys({ ...settings, ...facts }),
    ]
    const keys = [...this.byKey.keys()].slice(0, 20)
    const list = keys.length > 0 ? ` It has: ${keys.join(', ')}.` : ' It has no series at all.'
    const hint = suggestion(word.text, known) || list
    throw new FormulaError(`This run has no series "${word.text}".${hint}`, word)
  }
}

export function expressionsOf(
  { expressions, chunksOf }: StoredRun,
  { metrics, means }: RunMetrics,
  settings: RunDetail['settings'],
  facts: RunDetail['facts'],
): Expressions {
  return new Expressions({
    metrics: [...metrics, ...means],
    settings: Object.fromEntries(
      Object.entries(settings).map(([name, value]) => [settingId(name), value]),
    ),
    facts: Object.fromEntries(Object.entries(facts).map(([name, { value }]) => [name, value])),
    named: expressions(),
    chunksOf,
  })
}
