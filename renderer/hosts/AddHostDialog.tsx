import { useState } from 'react'
import type { SavedHost } from '@shared/hosts'
import { request } from '../api/bridge'
import { Dialog } from '../ui/Dialog'
import { FormError } from '../ui/FormError'
import { useAction } from '../ui/hooks'
import { TextField } from '../ui/TextField'
import { useHosts } from './hosts'

const SHOWN_ALIASES = 16

export function AddHostDialog({ onClose }: { onClose(): void }) {
  const { hosts, aliases } = useHosts()
  const [name, setName] = useState('')
  const [port, setPort] = useState('')
  const [identityFile, setIdentityFile] = useState('')
  const [transport, setTransport] = useState<SavedHost['transport']>('auto')
  const offered = aliases.filter(
    (alias) => alias.includes(name.trim()) && !hosts.some((host) => host.name === alias),
  )

  const connect = useAction(async () => {
    const host = await request('hosts.add', {
      name: name.trim(),
      port: Number(port) || undefined,
      identityFile,
      transport,
      // The dialog stays open for a correction, so a mistyped name is not kept.
      onlyIfReached: true,
    })
    if (host.state === 'online') return onClose()
    throw new Error(host.problem ?? 'The host did not answer.')
  })

  return (
    <Dialog title="Add a host" onClose={onClose}>
      <form className="form" onSubmit={connect.run}>
        <TextField
          label="The name that you give to ssh"
          isCode
          required
          data-autofocus

          placeholder="gpu-box or me@192.0.2.7"
          value={name}
          onChange={setName}
        />
        {offered.length > 0 && (
          <div className="host-row">
            <span className="muted">From your SSH config:</span>
            {offered.slice(0, SHOWN_ALIASES).map((alias) => (
              <button
                key={alias}
                type="button"
                className="link-button"
                onClick={() => setName(alias)}
              >
                {alias}
              </button>
            ))}
          </div>
        )}
        <details>
          <summary>Port, key and transport</summary>
          <div className="form-columns">
            <TextField
              label="Port"
              type="number"
              min={1}
              max={65_535}
              placeholder="From the config"
              value={port}
              onChange={setPort}
            />
            <label className="labelled">
              <span>Transport</span>
              <select
                value={transport}
                onChange={(event) => setTransport(event.target.value as SavedHost['transport'])}
              >
                <option value="auto">Choose by what it needs</option>
                <option value="builtin">Stepwatch's own SSH</option>
                <option value="system">The system's ssh</option>
              </select>
            </label>
            <TextField
              label="Key file"
              isCode
              placeholder="From the config"
              value={identityFile}
              onChange={setIdentityFile}
            />
          </div>
        </details>
        <FormError error={connect.error} />
        <div className="actions">
          <button className="button primary" disabled={connect.isBusy}>
            {connect.isBusy ? 'Connecting…' : 'Connect'}
          </button>
        </div>
      </form>
    </Dialog>
  )
}
