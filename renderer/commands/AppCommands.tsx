import './commands.css'
import { useState } from 'react'
import { create } from 'zustand'
import { COMMAND_LIST, type Scope } from '@shared/commands'
import { openAddRun } from '../add-run/add-run-store'
import { desktop } from '../api/bridge'
import { useRuns } from '../api/runs'
import { openComparison } from '../compare/compare-store'
import { runChoice } from '../curate/run-choice'
import { redo, undo } from '../curate/undo'
import { openSubmit } from '../jobs/SubmitDialog'
import { openRun, openScreen } from '../route'
import { askPathCommand } from '../settings/path-command-store'
import { Dialog } from '../ui/Dialog'
import { Picker } from '../ui/Picker'
import { describeKeys, offeredActions, useCommands } from './commands'

const useOpened = create<{ dialog: 'palette' | 'shortcuts' | null }>(() => ({ dialog: null }))
export const openPalette = (): void => useOpened.setState({ dialog: 'palette' })
const close = (dialog: string) =>
  useOpened.setState((state) => (state.dialog === dialog ? { dialog: null } : state))

const SECTIONS: [title: string, scopes: Scope[]][] = [
  ['Anywhere', ['anywhere', 'page']],
  ['In the table of runs', ['table']],
  ['In a chart', ['chart']],
]

function Keys({ keys }: { keys: string[] }) {
  return keys.map((key) => <kbd key={key}>{describeKeys(key)}</kbd>)
}

function Palette() {
  const runs = useRuns((state) => state.runs)
  const [actions] = useState(offeredActions)
  const commands = COMMAND_LIST.flatMap(({ id, label, keys }) => {
    const choose = id !== 'palette' && actions[id]
    return choose ? { id, label, choose, detail: <Keys keys={keys.slice(0, 1)} /> } : []
  })
  const choices = [...commands, ...runs.map((run) => runChoice(run, () => openRun(run.id)))]
  return (
    <Picker title="Search runs and commands" choices={choices} onClose={() => close('palette')} />
  )
}

function Shortcuts() {
  return (
    <Dialog title="Keyboard shortcuts" isWide onClose={() => close('shortcuts')}>
      <div className="shortcuts">
        {SECTIONS.map(([title, scopes]) => (
          <section key={title}>
            <h3 className="caption">{title}</h3>
            {COMMAND_LIST.filter(
              ({ scope, keys }) => scopes.includes(scope) && keys.length > 0,
            ).map(({ id, label, keys }) => (
              <div key={id} className="row">
                <span className="grow">{label}</span>
                <Keys keys={keys} />
              </div>
            ))}
          </section>
        ))}
      </div>
    </Dialog>
  )
}

/** The commands that every screen has, with the palette and the shortcuts sheet. */
export function AppCommands() {
  const { dialog } = useOpened()
  useCommands({
    palette: openPalette,
    shortcuts: () => useOpened.setState({ dialog: 'shortcuts' }),
    startRun: () => openAddRun('command'),
    openFiles: () => openAddRun('files'),
    installCommand:
      desktop !== undefined &&
      (() => {
        openScreen('settings')
        void askPathCommand('install')
      }),
    allRuns: () => openScreen('runs'),
    comparison: () => openComparison(),
    hosts: () => openScreen('hosts'),
    jobs: () => openScreen('jobs'),
    alerts: () => openScreen('alerts'),
    submit: () => openSubmit({}),
    trash: () => openScreen('trash'),
    settings: () => openScreen('settings'),
    back: () => history.back(),
    forward: () => history.forward(),
    undo,
    redo,
  })
  if (dialog === 'palette') return <Palette />
  return dialog === 'shortcuts' ? <Shortcuts /> : null
}
