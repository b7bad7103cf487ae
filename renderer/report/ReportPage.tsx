import '../compare/compare.css'
import '../run/run.css'
import './report.css'
import { Fragment, useMemo, useState } from 'react'
import type { Comparison } from '@shared/comparison'
import {
  describeOutcome,
  describePosition,
  formatDuration,
  formatMoment,
  formatSetting,
  STATE_WORDS,
} from '@shared/display'
import type { Report, ReportedRun } from '@shared/report'
import { createChartLink, type ChartLink } from '../charts/chart-link'
import { ChartControls } from '../charts/ChartControls'
import { CompareCharts } from '../compare/CompareCharts'
import { MetricsTable, SettingsTable } from '../compare/CompareTables'
import { withDistinctColors } from '../compare/presenting'
import { Verdict } from '../compare/Verdict'
import { CompareMedia } from '../media/CompareMedia'
import { createStepLink } from '../media/step-link'
import { planCharts } from '../run/chart-plan'
import { Pairs } from '../run/Pairs'
import { RunCharts, stepExtent } from '../run/RunCharts'
import { SystemCharts } from '../run/SystemCharts'
import { Tiles } from '../run/Tiles'

function Ending({ run, name }: { run: ReportedRun; name: string }) {
  const outcome = describeOutcome(run)
  const facts = [
    describePosition(run),
    run.elapsedSeconds !== null && formatDuration(run.elapsedSeconds),
    ...run.tags,
  ]
  return (
    <section
      className={`card notice report-run ${outcome ? 'failure' : ''}`}
      aria-label={`About ${name}`}
    >
      <div className="row">
        <h3 className="clip name">{name}</h3>
        <span className={`badge ${run.state}`}>{STATE_WORDS[run.state]}</span>
        <span className="muted clip">{facts.filter(Boolean).join(' · ')}</span>
      </div>
      {(outcome || run.cause) && (
        <p className="name">
          <strong>{outcome}</strong> {run.cause}
        </p>
      )}
      {run.notes && <p className="report-notes name">{run.notes}</p>}
      {run.lines.length > 0 && (
        <details open={!!outcome}>
          <summary className="muted">{outcome ? 'Its log there' : 'The end of its log'}</summary>
          <pre tabIndex={0}>{run.lines.join('\n')}</pre>
        </details>
      )}
    </section>
  )
}

function Tables({ comparison }: { comparison: Comparison }) {
  const [showsAll, setShowsAll] = useState(false)
  return (
    <>
      <Verdict comparison={comparison} />
      <div className="compare-tables">
        <SettingsTable comparison={comparison} />
        <MetricsTable comparison={comparison} showsAll={showsAll} onShowAll={setShowsAll} />
      </div>
    </>
  )
}

function ChartsOfRun({
  report: { runs, sections, axis },
  link,
}: {
  report: Report
  link: ChartLink
}) {
  const { id, series } = runs[0]!
  const charts = useMemo(() => planCharts(id, series), [id, series])
  const shared = useMemo(
    () => ({ axis, link, extent: axis === 'step' ? stepExtent(series) : null }),
    [axis, link, series],
  )
  return <RunCharts run={id} series={series} charts={charts} sections={sections} shared={shared} />
}

export function ReportPage({ report }: { report: Report }) {
  const { axis, sections, notes, createdAt } = report
  const [link] = useState(createChartLink)
  const [stepLink] = useState(createStepLink)
  const comparison = useMemo(
    () => report.comparison && withDistinctColors(report.comparison),
    [report],
  )
  // Namesakes go by what tells them apart in the comparison.
  const runs = report.runs.map((run) => {
    const own = comparison?.contenders.find(
      (one) => one.runs.length === 1 && one.runs[0]!.id === run.id,
    )
    return { ...run, name: own?.name ?? run.name }
  })
  const first = runs[0]!
  const endings = runs.map((run) => <Ending key={run.id} run={run} name={run.name} />)
  return (
    <main className="screen report" data-scrolls>
      <header className="row">
        <h1 className="grow clip name">{document.title}</h1>
        <span className="muted">Stepwatch, {formatMoment(createdAt)}</span>
      </header>
      {comparison ? <Tables comparison={comparison} /> : <Tiles run={first} />}
      {!comparison && endings}
      <div className="tab-bar">
        <h2>Charts</h2>
        <ChartControls axes={[axis]} axis={axis} link={link} />
      </div>
      {notes.length > 0 && <p className="muted name">{notes.join(' ')}</p>}
      <div className="charts-tab">
        {comparison ? (
          <CompareCharts comparison={comparison} kind="overlay" link={link} sections={sections} />
        ) : (
          <ChartsOfRun report={report} link={link} />
        )}
      </div>
      {runs.some(({ media }) => media.length > 0) && (
        <>
          <h2>Media</h2>
          <CompareMedia runs={runs} media={runs.map(({ media }) => media)} link={stepLink} />
        </>
      )}
      {runs
        .filter(({ system }) => system.length > 0)
        .map((run) => (
          <Fragment key={run.id}>
            <h2 className="name">{comparison ? `System: ${run.name}` : 'System'}</h2>
            <SystemCharts run={run} />
          </Fragment>
        ))}
      {comparison && <h2>Notes and endings</h2>}
      {comparison && endings}
      <div className="config-tab">
        <Pairs
          title="Settings"
          pairs={Object.entries(first.settings).map(([name, value]) => [
            name,
            formatSetting(value),
          ])}
        />
      </div>
    </main>
  )
}
