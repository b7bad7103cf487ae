import { request } from '../api/bridge'
import { invalidate, useRequest } from '../api/queries'
import { FormError } from '../ui/FormError'
import { RemoveButton } from './RemoveButton'
import { Section } from './Section'

export function PatternsSection() {
  const { data: patterns, error } = useRequest('patterns.list', {})
  const remove = (name: string) =>
    request('patterns.remove', { name }).then(() => invalidate('patterns.list'))

  return (
    <Section title="Patterns" about="Text around a number, looked for in every line of every log.">
      <ul className="settings-list">
        {patterns?.map(({ name, template }) => (
          <li key={name} className="row">
            <span className="clip name">{name}</span>
            <code className="grow clip muted" title={template}>
              {template}
            </code>
            <RemoveButton subject={name} onConfirm={() => remove(name)}>
              New lines will not be read with it. Runs keep the points that they have.
            </RemoveButton>
          </li>
        ))}
      </ul>
      {patterns?.length === 0 && (
        <p className="muted">None yet. Add one under How it was read, beside a run's log.</p>
      )}
      <FormError error={error} />
    </Section>
  )
}
