import { ROLLING_BACKUPS } from '@shared/catalog-trouble'
import { formatBytes, formatMoment } from '@shared/display'
import { request } from '../api/bridge'
import { invalidate, useRequest } from '../api/queries'
import { FormError } from '../ui/FormError'
import { useAction } from '../ui/hooks'
import { Section } from './Section'
import { changeSettings } from './settings'

export function BackupsSection({ backsUp }: { backsUp: boolean }) {
  const backUp = useAction(() =>
    request('catalog.backUp', {}).then(() => invalidate('catalog.describe')),
  )
  const backups = useRequest('catalog.describe', {}).data?.backups
  return (
    <Section title="Backups" about="If the catalog is ever damaged, you can go back to one.">
      <label className="row">
        <input
          type="checkbox"
          checked={backsUp}
          onChange={(event) => changeSettings({ backsUp: event.target.checked })}
        />
        Make one each day that Stepwatch is open, and keep the last {ROLLING_BACKUPS}
      </label>
      <ul className="settings-list">
        {backups?.map(({ path, madeAt, bytes, isRolling }) => (
          <li key={path} className="row" title={path}>
            <span>{formatMoment(madeAt)}</span>
            <span className="muted grow">{isRolling ? 'daily' : 'kept until you delete it'}</span>
            <span>{formatBytes(bytes)}</span>
          </li>
        ))}
      </ul>
      <button className="button" disabled={backUp.isBusy} onClick={backUp.run}>
        {backUp.isBusy ? 'Backing up…' : 'Back up now'}
      </button>
      <FormError error={backUp.error} />
    </Section>
  )
}
