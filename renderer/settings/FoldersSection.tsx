import { LOCAL } from '@shared/model'
import { request } from '../api/bridge'
import { invalidate, useRequest } from '../api/queries'
import { FormError } from '../ui/FormError'
import { RemoveButton } from './RemoveButton'
import { Section } from './Section'

export function FoldersSection() {
  const { data: folders, error } = useRequest('folders.watched', {}, { runs: 'all' })
  const unwatch = (host: string, path: string) =>
    request('folders.unwatch', { host, path }).then(() => invalidate('folders.watched'))

  return (
    <Section title="Watched folders" about="New runs in these are listed by themselves.">
      <ul className="settings-list">
        {folders?.map(({ host, path }) => {
          const place = host === LOCAL ? path : `${host}:${path}`
          return (
            <li key={place} className="row">
              <code className="grow">{place}</code>
              <RemoveButton
                verb="Stop watching"
                subject={place}
                onConfirm={() => unwatch(host, path)}
              >
                New runs there will not be listed. Those that are listed stay, and are followed.
              </RemoveButton>
            </li>
          )
        })}
      </ul>
      {folders?.length === 0 && (
        <p className="muted">None yet. A folder that you add is watched.</p>
      )}
      <FormError error={error} />
    </Section>
  )
}
