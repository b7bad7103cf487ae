import './findings.css'
import { useId, useState } from 'react'
import {
  describeEffect,
  describeMatch,
  RULE_SIDES,
  type Condition,
  type RuleMatch,
  type Threshold,
} from '@shared/findings'
import { ROLES, type RunDetail } from '@shared/model'
import { parseDuration } from '@shared/stop-rules'
import { request } from '../api/bridge'
import { invalidate, useRequest } from '../api/queries'
import { FormError } from '../ui/FormError'
import { useAction } from '../ui/hooks'
import { IconButton } from '../ui/Icon'
import { SelectField } from '../ui/SelectField'
import { TextField } from '../ui/TextField'
import { toastError } from '../ui/Toasts'

export const ABOUT_RULES =
  'A rule raises a finding when a metric passes your limit, and can stop the run. NaNs and stalls are found without a rule, but need one to stop it.'

type Kind = 'threshold' | 'nan' | 'stall'

const KINDS: [Kind, string][] = [
  ['threshold', 'A metric passes a limit'],
  ['nan', 'The loss is not finite'],
  ['stall', 'The run is silent'],
]

function Match({ match }: { match: RuleMatch | undefined }) {
  return (
    <p className={`rule-match name ${match?.keyCount === 0 ? 'unmatched' : ''}`}>
      {match && describeMatch(match)}
    </p>
  )
}

const invalidateRules = () => invalidate('rules.list', 'runs.get')

function NewRule({ run }: { run?: RunDetail }) {
  const [kind, setKind] = useState<Kind>('threshold')
  const [silence, setSilence] = useState('30m')
  const [stops, setStops] = useState(false)
  const [metric, setMetric] = useState('')
  const [side, setSide] = useState<Threshold['side']>('above')
  const [value, setValue] = useState('')
  const [points, setPoints] = useState('1')
  const [isForAll, setIsForAll] = useState(false)
  const suggestions = useId()
  const keys = run ? [...run.series, ...run.system].map(({ key }) => key) : []
  const names = new Set([...keys, ...ROLES.filter((role) => role !== 'other')])
  const isNamed = metric.trim() !== ''
  const scope = isForAll ? undefined : run?.id
  const { data: match } = useRequest('rules.match', isNamed ? { metric, run: scope } : null)

  function condition(): Condition {
    if (kind === 'nan') return { kind }
    if (kind === 'stall') return { kind, seconds: parseDuration(silence) }
    if (!isNamed) throw new Error('Name a metric, by its key or its role.')
    if (value.trim() === '' || !Number.isFinite(Number(value)))
      throw new Error('The limit must be a number, such as 10 or 1e-4.')
    return { metric, side, value: Number(value), points: Number(points) }
  }

  const add = useAction(async () => {
    await request('rules.add', { ...condition(), run: scope, stops })
    setStops(false)
    setMetric('')
    setValue('')
    void invalidateRules()
  })

  return (
    <form className="new-rule" onSubmit={add.run}>
      <div className="rule-kind">
        <SelectField<Kind> label="When" value={kind} choices={KINDS} onChange={setKind} />
        {kind === 'stall' && (
          <TextField label="For" required value={silence} onChange={setSilence} />
        )}
      </div>
      {kind === 'threshold' && (
        <>
          <TextField
            label="Metric or role"
            required
            data-autofocus
            list={suggestions}
            placeholder="grad_norm, or eval/*"
            value={metric}
            onChange={setMetric}
          />
          <datalist id={suggestions}>
            {[...names].map((name) => (
              <option key={name} value={name} />
            ))}
          </datalist>
          <label className="labelled">
            <span>Goes</span>
            <select
              className="field"
              value={side}
              onChange={(event) => setSide(event.target.value as typeof side)}
            >
              {RULE_SIDES.map((one) => (
                <option key={one}>{one}</option>
              ))}
            </select>
          </label>
          <TextField label="Limit" required placeholder="10" value={value} onChange={setValue} />
          <TextField
            label="Points in a row"
            type="number"
            required
            min={1}
            value={points}
            onChange={setPoints}
          />
          <Match match={isNamed ? match : undefined} />
        </>
      )}
      <div className="row rule-actions">
        <label className="row">
          <input
            type="checkbox"
            disabled={kind !== 'threshold'}
            checked={stops || kind !== 'threshold'}
            onChange={(event) => setStops(event.target.checked)}
          />
          Stop the run
        </label>
        {run && (
          <label className="row">
            <input
              type="checkbox"
              checked={isForAll}
              onChange={(event) => setIsForAll(event.target.checked)}
            />
            For all runs
          </label>
        )}
        <span className="grow" />
        <button className="button primary" disabled={add.isBusy}>
          Add rule
        </button>
      </div>
      <FormError error={add.error} />
    </form>
  )
}

/** The rules that apply to a run, or without one, all of them. */
export function RulesEditor({ run }: { run?: RunDetail }) {
  const { data: rules, error } = useRequest('rules.list', { run: run?.id })
  const remove = (rule: number) =>
    request('rules.remove', { rule }).then(invalidateRules, toastError)

  return (
    <div className="rules">
      {run && <p className="muted">{ABOUT_RULES}</p>}
      {rules && rules.length > 0 && (
        <ul aria-label="Rules">
          {rules.map((rule) => (
            <li key={rule.id} className="row">
              <div className="grow name">
                {describeEffect(rule)}
                {rule.match && <Match match={rule.match} />}
              </div>
              <span className="muted clip name">{rule.runName ?? 'All runs'}</span>
              <IconButton
                icon="close"
                label={`Remove the rule ${describeEffect(rule)}`}
                onClick={() => remove(rule.id)}
              />
            </li>
          ))}
        </ul>
      )}
      <FormError error={error} />
      <NewRule run={run} />
    </div>
  )
}
