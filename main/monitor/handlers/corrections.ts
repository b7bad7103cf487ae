// The user's corrections to what a number of a log is taken for.
import type { Handlers, Payload } from '@shared/contract'
import { UsageError } from '@shared/errors'
import { correctedName, type Correction } from '@shared/reading'
import type { Catalog } from '../../catalog/catalog'
import { readLogsAgain } from '../ingest/outdating'

const MAX_CORRECTIONS = 1000

/** Without a run, every correction is meant. */
const holdsIn = ({ onlyIn }: Correction, id: string) => id === '' || (onlyIn ?? id) === id

type Correcting = Pick<Handlers, 'corrections.list' | 'corrections.set' | 'corrections.remove'>

export function correctionHandlers(catalog: Catalog, refollow: (id: string) => void): Correcting {
  const { database, preferences, runs, series } = catalog
  const isOf = (target: Pick<Correction, 'kind' | 'slot'>, id: string) => (one: Correction) =>
    one.kind === target.kind && one.slot === target.slot && holdsIn(one, id)

  /** Runs that are still being read take it up by themselves, and the others keep what they have. */
  function change(
    reference: string | undefined,
    revise: (all: Correction[], id: string) => Correction[],
  ) {
    const id = reference === undefined ? null : runs.resolve(reference).summary.id
    database.write(() => {
      preferences.setCorrections(revise(preferences.corrections(), id ?? ''))
      if (id) readLogsAgain(catalog, id)
    })
    if (id) refollow(id)
    return null
  }

  /** A name that the user typed must be free. A proposed one is numbered until it is. */
  function nameOf(wish: Payload<'corrections.set'>, all: Correction[], id: string): string {
    const own = all.find(isOf(wish, id))?.name ?? wish.readAs
    const taken = new Set(series.ofRun(id).map(({ key }) => key))
    for (const other of all) if (other.name && other.kind === wish.kind) taken.add(other.name)
    if (own) taken.delete(own)
    if (wish.name && taken.has(wish.name))
      throw new UsageError(`This run already has a series called "${wish.name}".`)
    const base = wish.name ?? own ?? correctedName(wish.template, wish.slot)
    if (wish.name || own) return base
    for (const other of all) if (other.name) taken.add(other.name)
    let name = base
    for (let number = 2; taken.has(name); number++) name = `${base} (${number})`
    return name
  }

  return {
    'corrections.list': () => preferences.corrections(),

    'corrections.set': (wish) =>
      change(wish.run, (all, id) => {
        const { kind, slot, use, template } = wish
        const isOtherStep = (one: Correction) =>
          use === 'step' && one.use === use && one.kind === kind && holdsIn(one, id)
        const kept = all.filter((one) => !isOf(wish, id)(one) && !isOtherStep(one))
        if (kept.length >= MAX_CORRECTIONS)
          throw new UsageError(
            `There can be ${MAX_CORRECTIONS} corrections. Remove one in Settings.`,
          )
        const name = use === 'metric' ? nameOf(wish, all, id) : undefined
        const onlyIn = /\p{L}/u.test(template) ? undefined : id
        return [...kept, { kind, slot, use, name, template, onlyIn }]
      }),

    'corrections.remove': (target) =>
      change(target.run, (all, id) => all.filter((one) => !isOf(target, id)(one))),
  }
}
