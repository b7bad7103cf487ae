import { describeRule, type Condition, type Rule } from '@shared/findings'
import type { Preferences } from './preferences'

const KEY = 'rules'

interface Saved {
  /** Findings are named after their rule, so the id of a removed rule is not used again. */
  lastId: number
  rules: Rule[]
  hasEverStopped?: boolean
}

const isSameCondition = (a: Condition, b: Condition) =>
  a.kind === 'stall' && b.kind === 'stall'
    ? a.seconds === b.seconds
    : a.kind === b.kind && describeRule(a) === describeRule(b)

/** The user's rules. Change them inside a write transaction. */
export class Rules {
  constructor(private readonly preferences: Preferences) {}

  all(): Rule[] {
    return this.saved().rules
  }

  ofRun(id: string): Rule[] {
    return this.all().filter(({ run }) => run === null || run === id)
  }

  /** Whether a host may have been given a stop rule. */
  hasEverStopped(): boolean {
    return !!this.saved().hasEverStopped
  }

  /** A rule that is there already is not added twice, but can be made to stop. */
  add(wanted: Condition & Pick<Rule, 'run' | 'stops'>): Rule {
    const saved = this.saved()
    const same = saved.rules.find(
      (rule) => rule.run === wanted.run && isSameCondition(rule, wanted),
    )
    const { stops = wanted.kind !== undefined, ...plain } = wanted
    if (same && (same.stops || !stops)) return same
    const id = same?.id ?? saved.lastId + 1
    const rule = { id, ...plain, ...(stops && { stops, addedAt: Date.now() }) }
    this.preferences.set(KEY, {
      lastId: Math.max(id, saved.lastId),
      rules: [...saved.rules.filter((one) => one !== same), rule],
      hasEverStopped: saved.hasEverStopped || stops,
    })
    return rule
  }

  remove(id: number): void {
    const { rules, ...rest } = this.saved()
    if (!rules.some((rule) => rule.id === id)) throw new Error(`There is no rule ${id}.`)
    this.preferences.set(KEY, { ...rest, rules: rules.filter((rule) => rule.id !== id) })
  }

  private saved(): Saved {
    return (this.preferences.get(KEY) ?? { lastId: 0, rules: [] }) as Saved
  }
}
