import './layout.css'
import { useMemo, useState } from 'react'
import { axisName } from '@shared/display'
import type { ChartSpec, Layout, Limits } from '@shared/layout'
import type { Axis, RunOverview } from '@shared/model'
import { createChartLink } from '../charts/chart-link'
import { useChartSettings } from '../charts/chart-settings'
import { axesOf } from '../charts/ChartControls'
import { undoably } from '../curate/undo'
import { Dialog } from '../ui/Dialog'
import { FormError } from '../ui/FormError'
import { useAction } from '../ui/hooks'
import { LimitsField } from '../ui/LimitsField'
import { SelectField } from '../ui/SelectField'
import { TextField } from '../ui/TextField'
import { toastError } from '../ui/Toasts'
import { changeLayout } from './layout'
import { MetricsField } from './MetricsField'
import { titleOf } from './own-look'
import { OwnChart } from './OwnChart'

interface Props {
  project: string
  layout: Layout
  run: RunOverview
  opened: ChartSpec
  onClose(): void
}

const AS_THE_SCREEN = 'As the screen'
const WHOLE: Limits = [null, null]
const SCALES: [string, string][] = [
  ['', AS_THE_SCREEN],
  ['false', 'Linear'],
  ['true', 'Logarithmic'],
]
const SMOOTHINGS: [string, string][] = [
  ['', 'Automatic'],
  ['0', 'None'],
  ['0.3', 'Light'],
  ['0.6', 'Medium'],
  ['1', 'Strong'],
]

const ifLimited = (limits: Limits) => (limits.some((end) => end !== null) ? limits : undefined)

export function ChartEditor({ project, layout: { sections }, run, opened, onClose }: Props) {
  const home = sections.find(({ charts }) => charts.some(({ id }) => id === opened.id))
  const [form, setForm] = useState(opened)
  const [section, setSection] = useState<string>()
  const [link] = useState(createChartLink)
  const change = (fields: Partial<ChartSpec>) => setForm({ ...form, ...fields })
  const chart = useMemo(
    () => ({ ...form, metrics: form.metrics.map((one) => one.trim()).filter(Boolean) }),
    [form],
  )
  const chosenAxis = useChartSettings((settings) => settings.axis)
  const axes = axesOf(run, form.axis ?? chosenAxis)

  const saving = useAction(async () => {
    await changeLayout(project, { kind: 'saveChart', chart, section })
    onClose()
  })
  function remove() {
    onClose()
    undoably(
      `Removed the chart ${titleOf(opened)}`,
      () => changeLayout(project, { kind: 'removeChart', id: opened.id }),
      () => changeLayout(project, { kind: 'saveChart', chart: opened, section: home!.id }),
    ).catch(toastError)
  }

  return (
    <Dialog
      title={opened.metrics.length > 0 ? 'Edit the chart' : 'Add a chart'}
      isWide
      hasUnsaved={form !== opened}
      onClose={onClose}
    >
      <form className="form" onSubmit={saving.run}>
        <div className="with-preview">
          <div className="form">
            <MetricsField
              entries={form.metrics}
              run={run}
              onChange={(metrics) => change({ metrics })}
            />
            <TextField
              label="Title"
              placeholder={chart.metrics.join(', ')}
              maxLength={200}
              value={form.title ?? ''}
              onChange={(title) => change({ title })}
            />
            <div className="form-columns">
              <SelectField<Axis | ''>
                label="X axis"
                value={form.axis ?? ''}
                choices={[
                  ['', AS_THE_SCREEN],
                  ...axes.map((one): [Axis, string] => [one, axisName(one)]),
                ]}
                onChange={(axis) => change({ axis: axis || undefined })}
              />
              <SelectField
                label="Smoothing"
                value={String(form.smoothing ?? '')}
                choices={SMOOTHINGS}
                onChange={(text) => change({ smoothing: text ? Number(text) : undefined })}
              />
              <SelectField
                label="X scale"
                value={String(form.isLogX ?? false)}
                choices={SCALES.slice(1)}
                onChange={(text) => change({ isLogX: text === 'true' || undefined })}
              />
              <SelectField
                label="Y scale"
                value={String(form.isLogY ?? '')}
                choices={SCALES}
                onChange={(text) => change({ isLogY: text ? text === 'true' : undefined })}
              />
              <LimitsField
                label="X range"
                limits={form.xRange ?? WHOLE}
                onChange={(limits) => change({ xRange: ifLimited(limits) })}
              />
              <LimitsField
                label="Y range"
                limits={form.yRange ?? WHOLE}
                onChange={(limits) => change({ yRange: ifLimited(limits) })}
              />
              <SelectField<'' | 'lines' | 'heatmap'>
                label="Drawn as"
                value={form.view ?? ''}
                choices={[
                  ['', 'Automatic'],
                  ['lines', 'Lines'],
                  ['heatmap', 'Heat map'],
                ]}
                onChange={(view) => change({ view: view || undefined })}
              />
              {sections.length > 1 && (
                <SelectField
                  label="Section"
                  value={section ?? (home ?? sections[0]!).id}
                  choices={sections.map(({ id, name }) => [id, name])}
                  onChange={setSection}
                />
              )}
            </div>
          </div>
          {chart.metrics.length > 0 ? (
            <OwnChart
              spec={chart}
              run={run.id}
              series={run.series}
              shared={{ axis: axes.includes(chosenAxis) ? chosenAxis : axes[0]!, link }}
              className="preview"
            />
          ) : (
            <p className="card preview muted">Name a metric, and its chart shows here.</p>
          )}
        </div>
        <FormError error={saving.error} />
        <div className="actions">
          {home && (
            <button type="button" className="button" onClick={remove}>
              Remove
            </button>
          )}
          <span className="grow muted clip name">
            For every run {project ? `of ${project}` : 'without a project'}, and in Compare.
          </span>
          <button type="button" className="button" onClick={onClose}>
            Cancel
          </button>
          <button className="button primary" disabled={chart.metrics.length === 0 || saving.isBusy}>
            Save
          </button>
        </div>
      </form>
    </Dialog>
  )
}
