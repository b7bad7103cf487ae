import { useState } from 'react'
import { MAX_COMPARED, type Comparison } from '@shared/comparison'
import type { Payload } from '@shared/contract'
import { plural } from '@shared/display'
import { isLive } from '@shared/model'
import { useRuns } from '../api/runs'
import { useCommands } from '../commands/commands'
import { runChoice } from '../curate/run-choice'
import { ExportDialog } from '../export/ExportDialog'
import { ShareDialog } from '../export/ShareDialog'
import { IconButton } from '../ui/Icon'
import { paletteColor } from '@shared/charts/palette'
import { Picker } from '../ui/Picker'
import { changeCompareChoices, openComparison } from './compare-store'
import { GroupDialog } from './GroupDialog'

export function CompareHeader({
  compared,
  comparison,
}: {
  compared: Payload<'runs.compare'>
  comparison: Comparison | undefined
}) {
  const ids = compared.runs
  const runs = useRuns((state) => state.runs)
  const [dialog, setDialog] = useState<'add' | 'group' | 'export' | 'share' | null>(null)
  const close = () => setDialog(null)
  const contenders = comparison?.contenders ?? []
  const isGrouped = contenders.some((one) => one.runs.length > 1 && !one.isByHand)
  const add = (id: string) => openComparison([...ids, id])
  useCommands({
    export: ids.length > 0 && (() => setDialog('export')),
    share: ids.length > 0 && (() => setDialog('share')),
  })

  return (
    <header className="compare-header">
      <h1>Compare</h1>
      <div className="chips">
        {contenders.map(({ name, color, isByHand, runs: own }, index) => {
          const mine = own.map(({ id }) => id)
          const others = ids.filter((id) => !mine.includes(id))
          const notes = [
            (isByHand || own.length > 1) && plural(own.length, isByHand ? 'run' : 'seed'),
            index === 0 && 'baseline',
            own.find(({ state }) => isLive(state))?.state,
          ]
          return (
            <span key={mine[0]} className="card row chip">
              <button
                className="row"
                title={index === 0 ? name : `Make ${name} the baseline`}
                onClick={() => openComparison([...mine, ...others])}
              >
                <span className="dot" style={{ background: paletteColor(color) }} />
                <span className="clip name">{name}</span>
                <span className="muted">{notes.filter(Boolean).join(', ')}</span>
              </button>
              <IconButton
                icon="close"
                label={`Take ${name} out`}
                onClick={() => openComparison(others)}
              />
            </span>
          )
        })}
        <button
          className={ids.length < 2 ? 'button primary' : 'button'}
          disabled={ids.length >= MAX_COMPARED}
          onClick={() => setDialog('add')}
        >
          Add a run
        </button>
      </div>
      {comparison?.hasSeeds && (
        <button
          className="button"
          aria-pressed={isGrouped}
          onClick={() => changeCompareChoices({ groupsSeeds: !isGrouped })}
        >
          Group seeds
        </button>
      )}
      {comparison && ids.length > 1 && (
        <button className="button" onClick={() => setDialog('group')}>
          Group by hand
        </button>
      )}
      {ids.length > 0 && (
        <button className="button" onClick={() => setDialog('export')}>
          Export
        </button>
      )}
      {ids.length > 0 && (
        <button className="button" onClick={() => setDialog('share')}>
          Share
        </button>
      )}
      {dialog === 'share' && <ShareDialog compared={compared} onClose={close} />}
      {dialog === 'export' && <ExportDialog runs={ids} onClose={close} />}
      {dialog === 'group' && <GroupDialog contenders={contenders} onClose={close} />}
      {dialog === 'add' && (
        <Picker
          title="Add a run to the comparison"
          choices={runs
            .filter(({ id }) => !ids.includes(id))
            .map((run) => runChoice(run, () => add(run.id)))}
          onClose={close}
        />
      )}
    </header>
  )
}
