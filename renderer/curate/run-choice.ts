import { formatAgo, lastSignOfLife, STATE_WORDS, fullName } from '@shared/display'
import type { RunSummary } from '@shared/model'
import type { Choice } from '../ui/Picker'

export function runChoice(run: RunSummary, choose: () => void): Choice {
  return {
    id: run.id,
    label: fullName(run),
    words: [run.id, run.state, run.host, ...run.tags].join(' '),
    detail: `${STATE_WORDS[run.state]} · ${formatAgo(lastSignOfLife(run), Date.now())}`,
    color: run.color,
    choose,
  }
}
