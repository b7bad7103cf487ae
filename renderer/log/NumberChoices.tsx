import { CORRECTED_USES, type Correction, type ExplainedKind } from '@shared/reading'
import { request } from '../api/bridge'
import { invalidate } from '../api/queries'
import { toastError } from '../ui/Toasts'

const LABELS: Record<Correction['use'], string> = {
  metric: 'Metric',
  step: 'Step',
  nothing: 'Nothing',
}

export interface ChosenNumber {
  run: string
  kind: ExplainedKind
  slot: number
}

const refresh = () => invalidate('logs.explain', 'logs.explainNumber', 'corrections.list')

export function correct({ run, kind, slot }: ChosenNumber, use: Correction['use'], name?: string) {
  const { takenFor, name: key } = kind.numbers[slot]!
  const readAs = takenFor === 'metric' ? key : undefined
  const correction = { kind: kind.id, slot, use, template: kind.template }
  return request('corrections.set', { run, ...correction, name, readAs }).then(refresh, toastError)
}

/** One click makes a number a metric, the step or nothing, and the run is read again. */
export function NumberChoices(chosen: ChosenNumber) {
  const { run, kind, slot } = chosen
  const { takenFor, example, isCorrected, isWhole, isHidden } = kind.numbers[slot]!
  const chosenUse = isHidden ? null : takenFor
  const undo = () =>
    request('corrections.remove', { run, kind: kind.id, slot }).then(refresh, toastError)
  return (
    <span className="row number-choices" role="group" aria-label={`Take ${example} for`}>
      {isCorrected && (
        <button className="link-button" onClick={undo}>
          Undo
        </button>
      )}
      <span className="segmented">
        {CORRECTED_USES.map((use) => (
          <button
            key={use}
            className="button"
            aria-pressed={use === chosenUse}
            disabled={use === 'step' && !isWhole}
            title={use === 'step' && !isWhole ? 'A step is a whole number' : undefined}
            // Pressing a button would drop the selection that it is about.
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => use !== chosenUse && correct(chosen, use)}
          >
            {LABELS[use]}
          </button>
        ))}
      </span>
    </span>
  )
}
