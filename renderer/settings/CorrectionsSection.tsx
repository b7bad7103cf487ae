import type { Correction } from '@shared/reading'
import { request } from '../api/bridge'
import { invalidate, useRequest } from '../api/queries'
import { FormError } from '../ui/FormError'
import { RemoveButton } from './RemoveButton'
import { Section } from './Section'

const titleOf = ({ use, name }: Correction) => name ?? (use === 'step' ? 'The step' : 'Nothing')

/** The kind of line, with the corrected number marked as in a pattern. */
const lineOf = ({ template, slot }: Correction) =>
  template
    .split('{}')
    .reduce((line, text, at) => line + (at === slot + 1 ? '{value}' : '{}') + text)

export function CorrectionsSection() {
  const { data: corrections, error } = useRequest('corrections.list', {})
  const remove = ({ kind, slot }: Correction) =>
    request('corrections.remove', { kind, slot }).then(() => invalidate('corrections.list'))

  return (
    <Section
      title="Corrections"
      about="Numbers in logs that you made a metric, the step or nothing."
    >
      <ul className="settings-list">
        {corrections?.map((correction) => (
          <li key={`${correction.kind} ${correction.slot} ${correction.onlyIn}`} className="row">
            <span className="clip name">{titleOf(correction)}</span>
            <code className="grow clip muted" title={lineOf(correction)}>
              {lineOf(correction)}
            </code>
            <RemoveButton subject={titleOf(correction)} onConfirm={() => remove(correction)}>
              Later runs will be read without it. Finished runs keep the points that they have.
            </RemoveButton>
          </li>
        ))}
      </ul>
      {corrections?.length === 0 && (
        <p className="muted">None yet. Select a number in a run's log to say what it is.</p>
      )}
      <FormError error={error} />
    </Section>
  )
}
