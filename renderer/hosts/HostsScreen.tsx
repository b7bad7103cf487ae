import './hosts.css'
import { useState } from 'react'
import { AddHostDialog } from './AddHostDialog'
import { HostCard } from './HostCard'
import { useHostMeasurements, useHosts } from './hosts'

const MEASURE_MS = 2000

export function HostsScreen() {
  const { hosts } = useHosts()
  const [isAdding, setIsAdding] = useState(false)
  useHostMeasurements({ everyMs: MEASURE_MS })

  return (
    <div className="hosts-screen">
      <header className="row">
        <h1 className="grow">Hosts</h1>
        <button className="button" onClick={() => setIsAdding(true)}>
          Add host
        </button>
      </header>
      {hosts.map((host) => (
        <HostCard key={host.name} host={host} />
      ))}
      {hosts.length === 1 && (
        <p className="muted">
          Add a GPU box by the name that you give to ssh. Nothing is installed on it.
        </p>
      )}
      {isAdding && <AddHostDialog onClose={() => setIsAdding(false)} />}
    </div>
  )
}
