import { formatBytes } from '@shared/display'
import { useRequest } from '../api/queries'
import { FormError } from '../ui/FormError'
import { Section } from './Section'

export function CatalogSection() {
  const { data: catalog, error } = useRequest('catalog.describe', {})
  return (
    <Section title="Catalog" about="One file holds every run, with its points and its log.">
      {catalog && (
        <>
          <p className="row">
            <code className="grow">{catalog.path}</code>
            <span>{formatBytes(catalog.bytes)}</span>
          </p>
          <p className="muted">
            To move it, let the runs that you started end, and quit Stepwatch. Then move the whole
            folder <code>{catalog.folder}</code>, and set <code>STEPWATCH_HOME</code> to its new
            place.
          </p>
        </>
      )}
      <FormError error={error} />
    </Section>
  )
}
