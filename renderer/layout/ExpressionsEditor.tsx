import { useState } from 'react'
import { EXPRESSION_NAME, type NamedExpression } from '@shared/layout'
import { request } from '../api/bridge'
import { useRequest } from '../api/queries'
import { undoably } from '../curate/undo'
import { FormError } from '../ui/FormError'
import { useAction } from '../ui/hooks'
import { IconButton } from '../ui/Icon'
import { PointedProblem } from '../ui/PointedProblem'
import { toastError } from '../ui/Toasts'
import { changeLayout, type LayoutOwner } from './layout'

const BLANK: NamedExpression = { name: '', formula: '' }

export function ExpressionsEditor({
  owner: { project, run },
  expressions,
}: {
  owner: LayoutOwner
  expressions: NamedExpression[]
}) {
  const [form, setForm] = useState(BLANK)
  const [name, formula] = [form.name.trim(), form.formula.trim()]
  const { data: problem, asked } = useRequest(
    'expressions.check',
    formula ? { run, formula, name: name || undefined } : null,
  )
  const saving = useAction(async () => {
    if (!EXPRESSION_NAME.pattern.test(name)) throw new Error(EXPRESSION_NAME.rule)
    const fault = await request('expressions.check', { run, formula, name })
    if (fault) return
    await changeLayout(project, { kind: 'saveExpression', expression: { name, formula } })
    setForm(BLANK)
  })
  const remove = (expression: NamedExpression) =>
    undoably(
      `Removed the expression ${expression.name}`,
      () => changeLayout(project, { kind: 'removeExpression', name: expression.name }),
      () => changeLayout(project, { kind: 'saveExpression', expression }),
    ).catch(toastError)

  return (
    <form className="layout-list" aria-label="Expressions" onSubmit={saving.run}>
      <h3 className="caption">Expressions</h3>
      {expressions.map((one) => (
        <div key={one.name} className="row">
          <code className="grow clip" title={one.formula}>
            {one.name} = {one.formula}
          </code>
          <IconButton
            icon="edit"
            label={`Edit the expression ${one.name}`}
            onClick={() => setForm(one)}
          />
          <IconButton
            icon="close"
            label={`Remove the expression ${one.name}`}
            onClick={() => remove(one)}
          />
        </div>
      ))}
      <div className="row">
        <input
          className="field code expression-name"
          aria-label="Name of the expression"
          placeholder="gap"
          spellCheck={false}
          maxLength={80}
          value={form.name}
          onChange={({ target }) => setForm({ ...form, name: target.value })}
        />
        =
        <input
          className="field code grow"
          aria-label="Formula"
          placeholder="val_loss - loss"
          spellCheck={false}
          value={form.formula}
          onChange={({ target }) => setForm({ ...form, formula: target.value })}
        />
        <button className="button" disabled={!name || !formula}>
          {expressions.some((one) => one.name === name) ? 'Change' : 'Add'}
        </button>
      </div>
      {formula && problem && asked && <PointedProblem typed={asked.formula} problem={problem} />}
      <FormError error={saving.error} />
      <p className="muted">
        It is a metric of every run: in charts, columns, filters, rules, Compare and exports. Use +
        − * / ^, exp, log, abs, min, max, diff, cumsum, rolling(loss, 100), settings and facts.
      </p>
    </form>
  )
}
