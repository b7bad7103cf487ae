import './layout.css'
import { useRef, useState } from 'react'
import { plural } from '@shared/display'
import { messageOf } from '@shared/errors'
import type { Layout, LayoutChange, Section } from '@shared/layout'
import { offerUndo } from '../curate/undo'
import { Dialog } from '../ui/Dialog'
import { FormError } from '../ui/FormError'
import { IconButton } from '../ui/Icon'
import { saveBlob } from '../ui/save-blob'
import { ExpressionsEditor } from './ExpressionsEditor'
import { changeLayout, newId, NO_LAYOUT, type LayoutOwner } from './layout'
import { fileOfLayout, layoutOfFile } from './layout-file'

interface Props {
  owner: LayoutOwner
  layout: Layout
  onClose(): void
}

export function LayoutDialog({ owner, layout, onClose }: Props) {
  const { project } = owner
  const { sections, expressions } = layout
  const [error, setError] = useState<string | null>(null)
  const picker = useRef<HTMLInputElement>(null)
  const guarded = (work: Promise<unknown>) =>
    work.then(
      () => setError(null),
      (failure) => setError(messageOf(failure)),
    )
  const change = (one: LayoutChange) => guarded(changeLayout(project, one))

  /** The dialog closes, since it would cover the offer to undo. */
  async function discard(text: string, one: LayoutChange) {
    const before = await changeLayout(project, one)
    onClose()
    await offerUndo(
      text,
      () => changeLayout(project, { kind: 'replace', layout: before }),
      () => changeLayout(project, one),
    )
  }
  const remove = ({ id, name, charts }: Section) =>
    charts.length === 0
      ? change({ kind: 'removeSection', id })
      : guarded(discard(`Removed the section ${name}`, { kind: 'removeSection', id }))
  const read = async (file: File) =>
    discard(`Imported ${file.name}`, { kind: 'replace', layout: await layoutOfFile(file) })

  return (
    <Dialog title={project ? `Layout of ${project}` : 'Layout'} onClose={onClose}>
      <ExpressionsEditor owner={owner} expressions={expressions} />
      <div className="layout-list">
        <h3 className="caption">Sections</h3>
        {sections.map((section, at) => {
          const { id, name, charts } = section
          return (
            <div key={id} className="row">
              <input
                key={name}
                className="field grow"
                aria-label={`Name of the section ${name}`}
                maxLength={200}
                defaultValue={name}
                onBlur={({ target: { value } }) =>
                  value.trim() && value !== name && change({ kind: 'saveSection', id, name: value })
                }
                onKeyDown={({ key, currentTarget }) => key === 'Enter' && currentTarget.blur()}
              />
              <span className="muted chart-count">{plural(charts.length, 'chart')}</span>
              <IconButton
                icon="up"
                label={`Move the section ${name} up`}
                isDisabled={at === 0}
                onClick={() => change({ kind: 'moveSection', id, before: sections[at - 1]!.id })}
              />
              <IconButton
                icon="close"
                label={`Remove the section ${name}`}
                onClick={() => remove(section)}
              />
            </div>
          )
        })}
        <div>
          <button
            className="link-button"
            onClick={() =>
              change({ kind: 'saveSection', id: newId(), name: `Section ${sections.length + 1}` })
            }
          >
            Add a section
          </button>
        </div>
      </div>
      <FormError error={error} />
      <div className="actions">
        <input
          ref={picker}
          type="file"
          hidden
          accept=".json"
          aria-label="Layout file"
          onChange={({ target }) => {
            if (target.files?.[0]) void guarded(read(target.files[0]))
            target.value = ''
          }}
        />
        <button className="button" onClick={() => picker.current!.click()}>
          Import
        </button>
        <button
          className="button"
          onClick={() => saveBlob(fileOfLayout(layout), `${project || 'stepwatch'}.layout.json`)}
        >
          Export
        </button>
        <button
          className="button"
          disabled={sections.length + expressions.length === 0}
          onClick={() =>
            guarded(discard('Cleared the layout', { kind: 'replace', layout: NO_LAYOUT }))
          }
        >
          Clear
        </button>
        <span className="grow" />
        <button className="button primary" onClick={onClose}>
          Done
        </button>
      </div>
    </Dialog>
  )
}
