import { useState } from 'react'
import type { HostInfo } from '@shared/hosts'
import { request } from '../api/bridge'
import { FormError } from '../ui/FormError'
import { useAction } from '../ui/hooks'
import { IconButton } from '../ui/Icon'
import { toastError } from '../ui/Toasts'

export function Tunnels({ host }: { host: HostInfo }) {
  const [target, setTarget] = useState('')
  const open = useAction(async () => {
    const [, node, port] = /^(?:(.+):)?(\d{1,5})$/.exec(target.trim()) ?? []
    if (!(Number(port) >= 1 && Number(port) <= 65_535))
      throw new Error('Write a port, such as 6006, or node:6006 for a node behind this host.')
    await request('tunnels.open', { host: host.name, node, port: Number(port) })
    setTarget('')
  })

  return (
    <form className="host-row" onSubmit={open.run}>
      <span className="caption">Tunnels</span>
      {host.tunnels.map(({ localPort, node, port, problem }) => (
        <span key={localPort} className="row" title={problem ?? undefined}>
          <a href={`http://127.0.0.1:${localPort}/`} target="_blank" rel="noreferrer">
            127.0.0.1:{localPort}
          </a>
          <span className={problem ? 'bad' : 'muted'}>
            to {node ?? host.name}:{port}
            {problem && ', not working'}
          </span>
          <IconButton
            icon="close"
            label={`Close the tunnel on port ${localPort}`}
            onClick={() => request('tunnels.close', { localPort }).catch(toastError)}
          />
        </span>
      ))}
      <span className="row">
        <input
          className="field"
          aria-label="Port to forward"
          required
          placeholder="6006 or node:8888"
          value={target}
          onChange={(event) => setTarget(event.target.value)}
        />
        <button className="button" disabled={open.isBusy}>
          Open tunnel
        </button>
      </span>
      <FormError error={open.error} />
    </form>
  )
}
