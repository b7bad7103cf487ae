import { useState, type KeyboardEvent } from 'react'
import { formatCommand } from '@shared/display'
import { LOCAL, REDACTED, type RunDetail } from '@shared/model'
import { desktop, request } from '../api/bridge'
import { useRequest } from '../api/queries'
import { CopyPath, shortener } from '../files/CopyPath'
import { ScheduleFields, scheduleRequest, typedSchedule } from '../queue/ScheduleFields'
import { FormError } from '../ui/FormError'
import { useAction } from '../ui/hooks'
import { TextField } from '../ui/TextField'
import { changeDraft, showRun, useAddRun } from './add-run-store'
import { typedPath } from './typed-path'

function parseEnvironment(text: string): Record<string, string> {
  const lines = text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line !== '' && !line.startsWith('#'))
  return Object.fromEntries(
    lines.map((line, index) => {
      const [, name, value] = /^(?:export )?([A-Za-z_]\w*)=(.*)$/.exec(line) ?? []
      if (!name)
        throw new Error(`Variable ${index + 1} of the environment is not of the form NAME=value.`)
      return [name, value!.replace(/^(["'])(.*)\1$/, '$2')]
    }),
  )
}

/** A line that went to a shell comes back as it was typed. */
function lineOf(command: string[] = []): string {
  if (command.slice(0, -1).join(' ') === 'powershell -NoProfile -Command') return command.at(-1)!
  return command.length === 3 && /\/\w*sh$/.test(command[0]!) && command[1] === '-c'
    ? command[2]!
    : formatCommand(command)
}

const statedFacts = (run: RunDetail | null) =>
  Object.fromEntries(
    Object.entries(run?.facts ?? {})
      .filter(([, { source }]) => source === 'user')
      .map(([key, { value }]) => [key, value]),
  )

/** What the user should know before a run is started again or resumed. */
function EarlierRun({ run, isResume }: { run: RunDetail; isResume: boolean }) {
  const change = useRequest('runs.codeChange', { run: run.id }).data
  const latest = run.checkpoints.find((one) => one.latest && one.exists !== false)
  return (
    <>
      {change && (
        <p className="card notice warning name" role="alert">
          {change}
        </p>
      )}
      {isResume && (
        <p className="muted">
          This becomes attempt {run.attempts + 1}. Add whatever makes the command load a checkpoint
          {latest && '; the latest is '}
          {latest && <CopyPath path={latest.path} shown={shortener(run, [])(latest.path)} />}
          {!latest && '.'}
        </p>
      )}
    </>
  )
}

interface Props {
  host: string
  again: RunDetail | null
  isResume: boolean
}

export function CommandForm({ host, again, isResume }: Props) {
  const [recordsCode, setRecordsCode] = useState(true)
  const launch = again?.launch
  const folderKey = `last folder on ${host}`
  const lastFolder = useRequest('preferences.get', { key: folderKey }).data
  const variables = Object.entries(launch?.env ?? {}).map((entry) => entry.join('='))
  const {
    command = lineOf(launch?.command),
    folder = launch?.cwd ?? (typeof lastFolder === 'string' ? lastFolder : ''),
    setup = launch?.setup ?? '',
    name = again?.name ?? '',
    environment = variables.join('\n'),
    path: _path,
    ...changedSchedule
  } = useAddRun((state) => state.draft)
  const schedule = { ...typedSchedule(launch?.schedule), ...changedSchedule }

  const start = useAction(async () => {
    if (
      [command, setup, environment, schedule.resumeWith].some((text) => text.includes(REDACTED))
    ) {
      throw new Error(`Secrets are not stored. Type the one that stood at ${REDACTED} again.`)
    }
    const run = await request('runs.start', {
      ...scheduleRequest(schedule),
      command,
      host,
      setup: host === LOCAL ? undefined : setup,
      resume: isResume ? again?.id : undefined,
      project: folder === launch?.cwd ? (again?.project ?? undefined) : undefined,
      recordsCode,
      tags: again?.tags,
      facts: statedFacts(again),
      cwd: typedPath(folder),
      name,
      env: parseEnvironment(environment),
    })
    await request('preferences.set', { key: folderKey, value: folder })
    await showRun(run)
  })

  function submitOnEnter(event: KeyboardEvent<HTMLTextAreaElement>) {
    if (event.key !== 'Enter' || event.shiftKey) return
    event.preventDefault()
    event.currentTarget.form!.requestSubmit()
  }

  return (
    <form className="form" onSubmit={start.run}>
      {again && <EarlierRun run={again} isResume={isResume} />}
      <label className="labelled">
        <span>Command</span>
        <textarea
          className="field code"
          rows={2}
          required
          data-autofocus
          spellCheck={false}
          placeholder="python train.py --lr 3e-4"
          value={command}
          onChange={(event) => changeDraft({ command: event.target.value })}
          onKeyDown={submitOnEnter}
        />
      </label>
      <div className="labelled">
        <span id="folder-label">Folder</span>
        <div className="row">
          <input
            className="field code grow"
            aria-labelledby="folder-label"
            spellCheck={false}
            placeholder="~"
            value={folder}
            onChange={(event) => changeDraft({ folder: event.target.value })}
          />
          {desktop && host === LOCAL && (
            <button
              type="button"
              className="button"
              onClick={async () =>
                changeDraft({ folder: (await desktop!.pickPaths('folder'))[0] ?? folder })
              }
            >
              Choose…
            </button>
          )}
        </div>
      </div>
      {host !== LOCAL && (
        <TextField
          label="Set-up"
          isCode
          placeholder="conda activate lab"
          value={setup}
          onChange={(text) => changeDraft({ setup: text })}
        />
      )}
      <TextField
        label="Name"
        placeholder="The script's name"
        value={name}
        onChange={(text) => changeDraft({ name: text })}
      />
      <label className="labelled">
        <span>Environment</span>
        <textarea
          className="field code"
          rows={2}
          spellCheck={false}
          placeholder="CUDA_VISIBLE_DEVICES=0"
          value={environment}
          onChange={(event) => changeDraft({ environment: event.target.value })}
        />
        <span className="muted">
          One NAME=value a line. Tokens and passwords are passed on, but not stored.
        </span>
      </label>
      <ScheduleFields host={host} typed={schedule} onChange={changeDraft} />
      <FormError error={start.error} />
      <div className="actions">
        <label className="row grow muted">
          <input
            type="checkbox"
            checked={recordsCode}
            onChange={(event) => setRecordsCode(event.target.checked)}
          />
          Record uncommitted changes and packages
        </label>
        <button className="button primary" disabled={start.isBusy}>
          {isResume ? 'Resume' : schedule.after || Number(schedule.gpus) ? 'Queue' : 'Start'}
        </button>
      </div>
    </form>
  )
}
