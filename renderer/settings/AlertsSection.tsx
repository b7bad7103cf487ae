import { useState } from 'react'
import { ALERT_KINDS, type AlertKind } from '@shared/alerts'
import type { AppSettings } from '@shared/app-settings'
import { desktop } from '../api/bridge'
import { Section } from './Section'
import { changeSettings } from './settings'
import { canNotify } from '../alerts/show-alerts'

const KIND_WORDS: Record<AlertKind, string> = {
  finding: 'A run meets trouble, such as a NaN, a spike or a stall',
  failed: 'A run fails',
  cancelled: 'A run is cancelled by a rule, by a failed dependency or by someone else',
  succeeded: 'A run finishes',
  unknown: 'A log goes quiet without a result',
  ended: 'The process behind a log ends without a result',
}

function BrowserPermission() {
  const [permission, setPermission] = useState(Notification.permission)
  if (permission === 'granted')
    return <p className="muted">This browser shows notifications while a Stepwatch tab is open.</p>
  if (permission === 'denied')
    return <p className="muted">This browser blocks notifications, so alerts show in the page.</p>
  return (
    <button className="button" onClick={() => Notification.requestPermission().then(setPermission)}>
      Allow notifications in this browser
    </button>
  )
}

export function AlertsSection({ settings }: { settings: AppSettings }) {
  const { mutedAlerts, keepsWatching, startsAtLogin } = settings
  function setIsOn(kind: AlertKind, isOn: boolean) {
    const others = mutedAlerts.filter((one) => one !== kind)
    changeSettings({ mutedAlerts: isOn ? others : [...others, kind] })
  }
  return (
    <Section
      title="Alerts"
      about={
        <>
          Runs that you start here reach your webhooks even with Stepwatch closed. For the hours
          when this computer sleeps, let a host send alerts itself, under Hosts.
        </>
      }
    >
      {ALERT_KINDS.map((kind) => (
        <label key={kind} className="row">
          <input
            type="checkbox"
            checked={!mutedAlerts.includes(kind)}
            onChange={(event) => setIsOn(kind, event.target.checked)}
          />
          {KIND_WORDS[kind]}
        </label>
      ))}
      {desktop && (
        <label className="row">
          <input
            type="checkbox"
            checked={keepsWatching}
            onChange={(event) => changeSettings({ keepsWatching: event.target.checked })}
          />
          Keep watching when the window is closed, if the desktop has a tray
        </label>
      )}
      {desktop && (
        <label className="row">
          <input
            type="checkbox"
            checked={startsAtLogin}
            onChange={(event) => changeSettings({ startsAtLogin: event.target.checked })}
          />
          Start in the tray when I log in
        </label>
      )}
      {canNotify && <BrowserPermission />}
    </Section>
  )
}
