import { ROLLING_BACKUPS } from '@shared/catalog-trouble'
import { formatBytes, formatMoment } from '@shared/display'
import { useRequest } from '../api/queries'
import { FormError } from '../ui/FormError'
import { singleClick } from '../ui/single-click'
import { toastError } from '../ui/Toasts'
import { backUp, stopBackup, useBackup } from './backing-up'
import { Section } from './Section'
import { changeSettings } from './settings'

export function BackupsSection({ backsUp }: { backsUp: boolean }) {
  const { progress, error } = useBackup()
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
      <div className="row">
        <button
          className="button"
          onClick={singleClick(() => (progress ? stopBackup().catch(toastError) : backUp()))}
        >
          {progress ? 'Stop' : 'Back up now'}
        </button>
        <span className="muted">{progress}</span>
      </div>
      <FormError error={error} />
    </Section>
  )
}
