import './queue.css'
import { useState } from 'react'
import type { Payload } from '@shared/contract'
import { formatCommand } from '@shared/display'
import { LOCAL } from '@shared/model'
import type { Schedule } from '@shared/model'
import { CHECKPOINT_FIELD, MAX_RETRIES } from '@shared/schedule'
import { parseCondition } from '@shared/stop-rules'
import { TextField } from '../ui/TextField'
import { AfterField } from './AfterField'

export type TypedSchedule = Record<'after' | 'gpus' | 'retries' | 'resumeWith' | 'stopOn', string>

/** As the form shows it for a run that is started again. What that waited for is over. */
export const typedSchedule = (schedule: Schedule | undefined): TypedSchedule => ({
  after: '',
  gpus: String(schedule?.gpus || ''),
  retries: String(schedule?.retries || ''),
  resumeWith: formatCommand(schedule?.resumeWith ?? []),
  stopOn: '',
})

export function scheduleRequest(typed: TypedSchedule): Partial<Payload<'runs.start'>> {
  const rules = typed.stopOn.split(/,(?!\d)/).filter((rule) => rule.trim() !== '')
  return {
    after: typed.after ? [typed.after] : [],
    gpus: Number(typed.gpus),
    retries: Number(typed.retries),
    resumeWith: typed.resumeWith,
    stopOn: rules.map(parseCondition),
  }
}

interface Props {
  host: string
  typed: TypedSchedule
  onChange(fields: Partial<TypedSchedule>): void
}

export function ScheduleFields({ host, typed, onChange }: Props) {
  const [wasUsed] = useState(Object.values(typed).some(Boolean))
  const field = (name: keyof TypedSchedule) => ({
    value: typed[name],
    onChange: (text: string) => onChange({ [name]: text }),
  })
  return (
    <details className="schedule-fields" open={wasUsed}>
      <summary>Queue, retries and stops</summary>
      <div>
        <TextField
          label="Wait for free GPUs"
          type="number"
          min={0}
          placeholder="0"
          {...field('gpus')}
        />
        <AfterField
          {...field('after')}
          isOffered={(run) =>
            host === LOCAL || (run.host === host && run.source.kind === 'launched')
          }
        />
        <TextField
          label="Retries"
          type="number"
          min={0}
          max={MAX_RETRIES}
          placeholder="0"
          {...field('retries')}
        />
        <TextField
          label="On a retry, add"
          isCode
          placeholder={`--resume ${CHECKPOINT_FIELD}`}
          {...field('resumeWith')}
        />
        <TextField
          label="Stop on"
          isCode
          placeholder="nan, stall=30m, loss>10"
          {...field('stopOn')}
        />
      </div>
    </details>
  )
}
