import { useState } from 'react'
import { create } from 'zustand'
import { formatCommand, plural } from '@shared/display'
import { LOCAL, REDACTED, type RunDetail } from '@shared/model'
import { splitWords } from '@shared/typed-words'
import { showRun } from '../add-run/add-run-store'
import { typedPath } from '../add-run/typed-path'
import { request } from '../api/bridge'
import { invalidate, useRequest } from '../api/queries'
import { hostLabel, useHosts } from '../hosts/hosts'
import { AfterField } from '../queue/AfterField'
import { Dialog } from '../ui/Dialog'
import { FormError } from '../ui/FormError'
import { useAction } from '../ui/hooks'
import { SelectField } from '../ui/SelectField'
import { TextField } from '../ui/TextField'
import { toast } from '../ui/Toasts'
import { showScheduler, slurmHosts } from './schedulers'

interface Opening {
  host?: string
  /** The run whose job is submitted again, as its next attempt. */
  continued?: RunDetail
}

const useOpening = create<{ opening: Opening | null }>(() => ({ opening: null }))

export const openSubmit = (opening: Opening): void => useOpening.setState({ opening })
const close = () => useOpening.setState({ opening: null })

function wordsOf(line: string): string[] {
  if (line.includes(REDACTED))
    throw new Error(`Secrets are not stored. Type the one that stood at ${REDACTED} again.`)
  return splitWords(line)
}

function SubmitForm({ host: wanted, continued }: Opening) {
  const names = slurmHosts(useHosts())
  const before = continued?.submission
  const [host, setHost] = useState(
    continued?.host ?? names.find((one) => one === wanted) ?? names[0]!,
  )
  const [typed, setTyped] = useState({
    script: before?.script ?? '',
    scriptArguments: formatCommand(before?.scriptArguments ?? []),
    options: formatCommand(before?.options ?? []),
    cwd: before?.cwd ?? '',
    name: continued?.name ?? '',
    after: '',
  })
  const field = (name: keyof typeof typed) => ({
    value: typed[name],
    onChange: (text: string) => setTyped({ ...typed, [name]: text }),
  })
  const change = useRequest('runs.codeChange', continued ? { run: continued.id } : null).data

  const submit = useAction(async () => {
    const { job, runs, notes } = await request('jobs.submit', {
      host,
      script: typed.script.trim(),
      scriptArguments: wordsOf(typed.scriptArguments),
      options: wordsOf(typed.options),
      cwd: typedPath(typed.cwd),
      name: typed.name,
      after: typed.after ? [typed.after] : [],
      resume: continued?.id,
    })
    const tasks = runs.length > 1 ? `, with ${plural(runs.length, 'task')}` : ''
    toast(`Submitted job ${job}${tasks}.${notes && `\n${notes}`}`)
    await invalidate('jobs.list')
    showScheduler(host)
    close()
    if (continued) await showRun(runs[0]!)
  })

  return (
    <form className="form submit-form" onSubmit={submit.run}>
      {change && (
        <p className="card notice warning name" role="alert">
          {change}
        </p>
      )}
      {continued ? (
        <p className="muted">
          This becomes attempt {continued.attempts + 1}. The script must load its own checkpoint.
        </p>
      ) : (
        <SelectField
          label="Login host"
          value={host}
          choices={names.map((name) => [name, hostLabel(name)])}
          onChange={setHost}
        />
      )}
      <TextField label="Folder" isCode placeholder="~" {...field('cwd')} />
      <TextField
        label={host === LOCAL ? 'Batch script' : `Batch script on ${host}`}
        isCode
        required
        data-autofocus
        placeholder="train.sbatch"
        {...field('script')}
      />
      <TextField label="Its arguments" isCode {...field('scriptArguments')} />
      <TextField
        label="Options for sbatch"
        isCode
        placeholder="--time=8:00:00 --array=1-3"
        {...field('options')}
      />
      <TextField label="Name" placeholder="The job's name" {...field('name')} />
      <AfterField
        {...field('after')}
        isOffered={(run) => run.host === host && run.source.kind === 'slurm'}
      />
      <FormError error={submit.error} />
      <div className="actions">
        <button className="button primary" disabled={submit.isBusy}>
          {submit.isBusy ? 'Submitting…' : 'Submit'}
        </button>
      </div>
    </form>
  )
}

export function SubmitDialog() {
  const { opening } = useOpening()
  if (!opening) return null
  const title = opening.continued ? `Resubmit ${opening.continued.name}` : 'Submit a job to Slurm'
  return (
    <Dialog title={title} onClose={close}>
      <SubmitForm {...opening} />
    </Dialog>
  )
}
