import './trouble.css'
import { useState, type ReactNode } from 'react'
import type { Backup, CatalogTrouble } from '@shared/catalog-trouble'
import { formatBytes, formatMoment } from '@shared/display'
import { request } from '../api/bridge'
import { FormError } from '../ui/FormError'
import { useAction } from '../ui/hooks'
import { useIsBrowsing } from './trouble'

const TITLES = {
  damaged: 'The catalog is damaged',
  newer: 'This catalog is from a newer Stepwatch',
}

const describeBackup = ({ madeAt, bytes }: Backup) =>
  `${formatMoment(madeAt)} (${formatBytes(bytes)})`

function Way(props: { title: string; text: string; choice?: ReactNode; children?: ReactNode }) {
  return (
    <li>
      <div className="grow">
        <h2>{props.title}</h2>
        <p className="muted">{props.text}</p>
        {props.choice}
      </div>
      {props.children}
    </li>
  )
}

export function TroubleScreen({ trouble }: { trouble: CatalogTrouble }) {
  const { kind, path, isReadable, backups } = trouble
  const [chosen, setChosen] = useState<string>()
  const backup = backups.find((one) => one.path === chosen) ?? backups[0]
  const restore = useAction(() => request('catalog.replace', { backup: backup!.path }))
  const reset = useAction(() => request('catalog.replace', {}))
  const isBusy = restore.isBusy || reset.isBusy
  const advised = kind === 'newer' ? 'update' : backup ? 'restore' : 'reset'
  const style = (way: typeof advised) => (way === advised ? 'button primary' : 'button')

  return (
    <main className="trouble">
      <header>
        <h1>{TITLES[kind]}</h1>
        <p className="muted">
          Stepwatch has left it as it is, and records nothing for now. Training is not affected.
        </p>
        <code>{path}</code>
      </header>
      <ul className="card">
        {kind === 'newer' && (
          <Way
            title="Update Stepwatch"
            text="Quit, and open the version that wrote it or a later one. This keeps every run."
          />
        )}
        {backup && (
          <Way
            title="Go back to a backup"
            text="Its runs catch up from their files. Later notes and tags are not in it."
            choice={
              <select
                aria-label="Backup"
                value={backup.path}
                onChange={(event) => setChosen(event.target.value)}
              >
                {backups.map((one) => (
                  <option key={one.path} value={one.path}>
                    {describeBackup(one)}
                  </option>
                ))}
              </select>
            }
          >
            <button className={style('restore')} disabled={isBusy} onClick={restore.run}>
              {restore.isBusy ? 'Restoring…' : 'Restore backup'}
            </button>
          </Way>
        )}
        <Way
          title="Start a new catalog"
          text="Runs that Stepwatch started come back by themselves. Other logs, hosts and settings must be added again."
        >
          <button className={style('reset')} disabled={isBusy} onClick={reset.run}>
            Start afresh
          </button>
        </Way>
        {isReadable && (
          <Way
            title="See what is left first"
            text="Runs that the damage has spared can still be viewed and exported."
          >
            <button className="button" onClick={() => useIsBrowsing.setState(true)}>
              View runs
            </button>
          </Way>
        )}
      </ul>
      <FormError error={restore.error ?? reset.error} />
      <p className="muted">
        Nothing is deleted: a catalog that is replaced moves to the folder <code>set-aside</code>{' '}
        beside it.
      </p>
    </main>
  )
}

export function TroubleBanner() {
  return (
    <div className="connection-lost row" role="alert">
      <span className="grow">The catalog is damaged. You can look, but nothing is recorded.</span>
      <button className="link-button" onClick={() => useIsBrowsing.setState(false)}>
        Replace it…
      </button>
    </div>
  )
}
