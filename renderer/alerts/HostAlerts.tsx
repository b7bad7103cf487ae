import { useState } from 'react'
import { describeHostProblem } from '@shared/alerts'
import { formatDuration } from '@shared/display'
import { request } from '../api/bridge'
import { invalidate, useRequest } from '../api/queries'
import { ConfirmDialog } from '../ui/ConfirmDialog'
import { FormError } from '../ui/FormError'
import { useAction } from '../ui/hooks'

/** Whether a host may send alerts by itself. */
export function HostAlerts({ host }: { host: string }) {
  const [isAsking, setIsAsking] = useState(false)
  const permission = useRequest('alerts.hosts', {}).data?.find((one) => one.host === host)
  const change = (name: 'alerts.allowHost' | 'alerts.denyHost') => async () => {
    await request(name, { host })
    await invalidate('alerts.hosts')
  }
  const test = useAction(change('alerts.allowHost'))
  const deny = useAction(change('alerts.denyHost'))

  return (
    <div className="host-row">
      <span className="caption">Alerts</span>
      {permission ? (
        <>
          <span className={permission.problem ? 'bad' : 'muted'}>
            {permission.problem
              ? describeHostProblem(permission)
              : `It tells when a run ends, or is silent for ${formatDuration(permission.silenceSeconds)}.`}
          </span>
          <button className="link-button" disabled={test.isBusy} onClick={test.run}>
            {test.isBusy ? 'Sending…' : 'Send a test'}
          </button>
          <button className="link-button" disabled={deny.isBusy} onClick={deny.run}>
            Turn off
          </button>
        </>
      ) : (
        <>
          <span className="muted">Only while this computer is awake</span>
          <button className="link-button" onClick={() => setIsAsking(true)}>
            Let the host send them…
          </button>
        </>
      )}
      <FormError error={test.error ?? deny.error} />
      {isAsking && (
        <ConfirmDialog
          title={`Give ${host} your webhooks?`}
          verb="Allow and send a test"
          onClose={() => setIsAsking(false)}
          onConfirm={change('alerts.allowHost')}
        >
          <p>
            Runs that you start there will tell their end and a long silence, even while this
            computer sleeps. The URLs lie on the host until each run ends, where you and its
            administrators can read them. No text of a log is sent.
          </p>
        </ConfirmDialog>
      )}
    </div>
  )
}
