// The file `events` of a run folder: what a run waited for, and when its attempts began and ended.
import { formatCount, formatDuration, plural } from '@shared/display'
import type { Schedule } from '@shared/model'
import { CHECKPOINT_FIELD } from '@shared/schedule'
import type { ScheduleState } from '../../model/run'

const OUTCOME_WORDS: Record<string, string> = {
  failed: 'failed',
  cancelled: 'was cancelled',
  removed: 'was removed',
}

const REASONS_TO_GIVE_UP: Record<string, string> = {
  limit: 'no retries are left',
  progress: 'it got no further than the one before',
  checkpoint: "its checkpoints cannot be told from another run's. Name its folder with --watch",
}

const nameIn = ({ after }: Schedule, id = '') => after.find((one) => one.id === id)?.name ?? id

function describeWait([reason, detail]: string[], schedule: Schedule, attempts: number): string {
  const gpus = plural(schedule.gpus, 'free GPU')
  switch (reason) {
    case 'after':
      return `Waiting for ${nameIn(schedule, detail)} to succeed`
    case 'turn':
      return `Waiting for ${gpus}, behind ${plural(Number(detail), 'run')}`
    case 'gpus':
      return `Waiting for ${gpus}; ${detail === '0' ? 'all are in use' : `${detail} so far`}`
    case 'retry':
      return `Pausing for ${formatDuration(Number(detail))} before attempt ${attempts + 1} of ${schedule.retries + 1}`
    default:
      return `Waiting for ${gpus}; nvidia-smi fails or does not answer`
  }
}

function describeRefusal([id, outcome = '']: string[], schedule: Schedule): string {
  if (outcome === 'unwritable') return "Not started, since the queue's folder cannot be written"
  return `Not started, since ${nameIn(schedule, id)} ${OUTCOME_WORDS[outcome] ?? 'ended without a result'}`
}

function describeEnd([status, epoch = '-', step = '-']: string[], attempt: number): string {
  const position = Object.entries({ epoch, step })
    .filter(([, value]) => value !== '-')
    .map(([name, value]) => `${name} ${formatCount(Number(value))}`)
  const where = position.length > 0 ? ` at ${position.join(', ')}` : ''
  return `Attempt ${attempt} exited with status ${status}${where}.`
}

export function parseEvents(text: string, schedule: Schedule): ScheduleState {
  const state: ScheduleState = { attempts: [], waitingFor: null, notes: [] }
  const { attempts, notes } = state
  const takesCheckpoint = schedule.resumeWith.some((word) => word.includes(CHECKPOINT_FIELD))
  for (const line of text.split('\n').slice(0, -1)) {
    const [time, kind, ...words] = line.split(' ')
    if (kind === 'waits') {
      state.waitingFor = describeWait(words.slice(1), schedule, attempts.length)
      state.place = Number(words[0]) || undefined
    } else if (kind === 'start') {
      attempts.push({ startedAt: Number(time), endedAt: null })
      Object.assign(state, { waitingFor: null, place: undefined, devices: words[0] })
    } else if (kind === 'end' && attempts.length > 0) {
      attempts.at(-1)!.endedAt = Number(time)
      notes.push(describeEnd(words, attempts.length))
    } else if (kind === 'checkpoint' && takesCheckpoint) {
      const path = words.join(' ')
      const how = path ? `resumed from ${path}` : 'found no checkpoint, so it began without one'
      notes.push(`Attempt ${attempts.length} ${how}.`)
    } else if (kind === 'gave-up') {
      notes.push(`It was not tried again, since ${REASONS_TO_GIVE_UP[words[0]!]}.`)
    } else if (kind === 'refused') {
      state.refusal = describeRefusal(words, schedule)
    }
  }
  return state
}
