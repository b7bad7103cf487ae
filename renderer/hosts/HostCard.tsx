import { useState } from 'react'
import { describeLoad, formatAgo, HOST_STATE_WORDS, fullName } from '@shared/display'
import type { HostInfo, Usage } from '@shared/hosts'
import { isLive, LOCAL } from '@shared/model'
import { openAddRun } from '../add-run/add-run-store'
import { HostAlerts } from '../alerts/HostAlerts'
import { request } from '../api/bridge'
import { useRuns } from '../api/runs'
import { HostQueue } from '../queue/HostQueue'
import { openRun } from '../route'
import { ConfirmDialog } from '../ui/ConfirmDialog'
import { useNow } from '../ui/hooks'
import { paletteColor } from '@shared/charts/palette'
import { ProgressBar } from '../ui/ProgressBar'
import { Gpus } from './Gpus'
import { hostLabel } from './hosts'
import { Tunnels } from './Tunnels'

const SHOWN_RUNS = 6
const NEARLY_FULL = 0.9

const shareOf = (usage: Usage | null) =>
  usage?.usedBytes == null ? null : usage.usedBytes / usage.totalBytes

function Meters({ host: { load, state } }: { host: HostInfo }) {
  if (!load) return null
  const words = describeLoad(load)
  const meters = [
    { name: 'CPU', text: words.cpu, share: load.cpu },
    { name: 'Memory', text: words.memory, share: shareOf(load.memory) },
    { name: 'Disk', text: words.disk, share: shareOf(load.disk) },
  ]
  const colorOf = (name: string, share: number | null) =>
    state !== 'online'
      ? '--muted'
      : name !== 'CPU' && (share ?? 0) > NEARLY_FULL
        ? '--warn'
        : '--accent'
  return (
    <div className={state === 'online' ? 'host-meters' : 'host-meters stale'}>
      {meters.map(({ name, text, share }) => (
        <div key={name}>
          <div className="clip">{text ?? `${name} not known`}</div>
          <ProgressBar share={share} color={`var(${colorOf(name, share)})`} label={name} />
        </div>
      ))}
    </div>
  )
}

function Runs({ host }: { host: string }) {
  const own = useRuns((state) => state.runs).filter(
    (run) => run.host === host && run.state !== 'queued',
  )
  const live = own.filter((run) => isLive(run.state))
  const shown = [...live, ...own.filter((run) => !isLive(run.state))].slice(0, SHOWN_RUNS)
  return (
    <div className="host-row">
      <span className="caption">Runs</span>
      <span className="muted">
        {own.length === 0 ? 'None yet' : `${live.length} live of ${own.length}`}
      </span>
      {shown.map((run) => (
        <button key={run.id} className="row link-button name" onClick={() => openRun(run.id)}>
          <span className="dot" style={{ background: paletteColor(run.color) }} /> {fullName(run)}
        </button>
      ))}
    </div>
  )
}

export function HostCard({ host }: { host: HostInfo }) {
  const now = useNow()
  const [isRemoving, setIsRemoving] = useState(false)
  const { name, state, destination, via } = host
  const isRemote = name !== LOCAL
  const details = [
    destination !== name && destination,
    via === 'system' && "through the system's ssh",
    state !== 'online' &&
      host.lastSeenAt !== null &&
      `last seen ${formatAgo(host.lastSeenAt, now)}`,
  ]
  // A failure shows as the host's own problem.
  const connect = () => request('hosts.connect', { host: name }).catch(() => {})

  return (
    <section className="card host-card" aria-label={hostLabel(name)}>
      <header className="row">
        <h2 className="clip name">{hostLabel(name)}</h2>
        {isRemote && <span className={`badge ${state}`}>{HOST_STATE_WORDS[state]}</span>}
        <span className="muted grow clip">{details.filter(Boolean).join(' · ')}</span>
        {state === 'online' ? (
          <>
            {isRemote && (
              <button className="button" onClick={() => openAddRun('find', { host: name })}>
                Find runs
              </button>
            )}
            <button className="button" onClick={() => openAddRun('files', { host: name })}>
              Open…
            </button>
            <button className="button" onClick={() => openAddRun('command', { host: name })}>
              Start…
            </button>
          </>
        ) : (
          <button className="button" disabled={state === 'connecting'} onClick={connect}>
            {state === 'offline' ? 'Try now' : 'Log in…'}
          </button>
        )}
        {isRemote && (
          <button className="button" onClick={() => setIsRemoving(true)}>
            Remove
          </button>
        )}
      </header>
      {host.problem && <p className="question">{host.problem}</p>}
      <Meters host={host} />
      <Gpus host={host} />
      <HostQueue host={name} />
      <Runs host={name} />
      {isRemote && <HostAlerts host={name} />}
      {isRemote && <Tunnels host={host} />}
      {isRemoving && (
        <ConfirmDialog
          title={`Remove ${name}?`}
          verb="Remove host"
          onClose={() => setIsRemoving(false)}
          onConfirm={() => request('hosts.remove', { host: name })}
        >
          <p>
            Its runs stay here as last seen, and any that are training there go on. Its tunnels are
            closed.
          </p>
        </ConfirmDialog>
      )}
    </section>
  )
}
