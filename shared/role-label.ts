import { ROLE_WORDS } from './display'
import type { SeriesSummary } from './model'

/** What the series that leads a role is called. A test number is always called test. */
export function roleLabel({ role, split }: Pick<SeriesSummary, 'role' | 'split'>): string {
  if (split === 'test')
    return `Test ${role === 'eval_loss' ? 'loss' : ROLE_WORDS[role].toLowerCase()}`
  return role === 'accuracy' && split === 'eval' ? 'Eval accuracy' : ROLE_WORDS[role]
}
