import './add-run.css'
import type { ReactNode } from 'react'
import { LOCAL } from '@shared/model'
import { useRequest } from '../api/queries'
import { hostLabel, useHosts } from '../hosts/hosts'
import { Dialog } from '../ui/Dialog'
import { FormError } from '../ui/FormError'
import { Tabs } from '../ui/Tabs'
import { closeAddRun, useAddRun, type AddRunTab } from './add-run-store'
import { CommandForm } from './CommandForm'
import { FilePicker } from './FilePicker'
import { TrainerList } from './TrainerList'

const LABELS = { command: 'Start a command', files: 'Open a log or folder' }

function HostChooser({ host }: { host: string }) {
  const { hosts, aliases } = useHosts()
  const names = [...new Set([LOCAL, ...hosts.map(({ name }) => name), ...aliases, host])]
  if (names.length === 1) return null
  const choose = (name: string) =>
    useAddRun.setState(({ tab }) => ({
      host: name,
      tab: name === LOCAL && tab === 'find' ? 'files' : tab,
    }))
  return (
    <select aria-label="Host" value={host} onChange={(event) => choose(event.target.value)}>
      {names.map((name) => (
        <option key={name} value={name}>
          {hostLabel(name)}
        </option>
      ))}
    </select>
  )
}

/** Shows its contents once the host is logged in to. */
function Connected({ host, children }: { host: string; children: ReactNode }) {
  const { data, error } = useRequest('hosts.connect', host === LOCAL ? null : { host })
  if (host === LOCAL || data) return children
  return error ? <FormError error={error} /> : <p className="muted">Connecting to {host}…</p>
}

export function AddRunDialog() {
  const { tab, host, again, isResume } = useAddRun()
  if (!tab) return null
  const labels = (host === LOCAL ? LABELS : { ...LABELS, find: 'Find runs' }) as Record<
    AddRunTab,
    string
  >
  return (
    <Dialog
      title={!again ? 'Add a run' : isResume ? `Resume ${again.name}` : `Run ${again.name} again`}
      onClose={closeAddRun}
    >
      <div className="dialog-tabs">
        <Tabs
          labels={labels}
          selected={tab}
          onSelect={(next) => useAddRun.setState({ tab: next })}
        />
        <HostChooser host={host} />
      </div>
      {tab === 'command' ? (
        <CommandForm host={host} again={again} isResume={isResume} />
      ) : (
        <Connected key={host} host={host}>
          {tab === 'files' ? <FilePicker host={host} /> : <TrainerList host={host} />}
        </Connected>
      )}
    </Dialog>
  )
}
