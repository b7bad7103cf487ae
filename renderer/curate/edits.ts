import type { RunSummary } from '@shared/model'
import type { LabelChange } from './changes'

/** What the Edit form holds. For several runs, `name` takes the place of `replaced` in each. */
export interface EditForm {
  name: string
  replaced: string
  /** Empty where several runs are in different ones. */
  project: string
  tags: string
  notes: string
  color: number | null
}

export const tagsIn = (text: string): string[] =>
  text
    .split(',')
    .map((tag) => tag.trim())
    .filter(Boolean)

function nameFor(run: RunSummary, { name, replaced }: EditForm, isAlone: boolean): string {
  if (isAlone) return name
  return replaced === '' ? name + run.name : run.name.split(replaced).join(name)
}

/** Notes that another window has written meanwhile are kept too. */
function notesFor(run: RunSummary, opened: EditForm, form: EditForm, isAlone: boolean): string {
  const replacesAll = isAlone && (run.notes === opened.notes || form.notes.includes(run.notes))
  return replacesAll ? form.notes : [run.notes, form.notes].filter(Boolean).join('\n')
}

/** Only what was changed in the form since it opened, applied to the run as it is now. */
export function editedLabels(
  run: RunSummary,
  opened: EditForm,
  form: EditForm,
  isAlone: boolean,
): LabelChange {
  const labels: LabelChange = {}
  if (form.name !== opened.name || form.replaced !== '') labels.name = nameFor(run, form, isAlone)
  if (form.notes !== opened.notes) labels.notes = notesFor(run, opened, form, isAlone)
  if (form.project !== opened.project) labels.project = form.project
  if (form.color !== null && form.color !== opened.color) labels.color = form.color
  if (form.tags !== opened.tags) {
    const shown = tagsIn(opened.tags)
    const unshown = run.tags.filter((tag) => !tagsIn(tag).every((part) => shown.includes(part)))
    labels.tags = [...unshown, ...tagsIn(form.tags)]
  }
  return labels
}
