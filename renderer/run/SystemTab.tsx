import { isLive, type RunDetail } from '@shared/model'
import { EmptyState } from '../ui/EmptyState'
import { SystemCharts } from './SystemCharts'
import { Throttling } from './Throttling'

function NoSamples({ run }: { run: RunDetail }) {
  if (run.job || !run.launch)
    return (
      <EmptyState title="No samples">
        {run.gpuNote ??
          'Samples are taken of the runs that Stepwatch starts, and of jobs with GPUs while it is open.'}
      </EmptyState>
    )
  return (
    <EmptyState
      title={
        isLive(run.state) ? 'Waiting for the first sample' : 'The run ended before the first sample'
      }
    />
  )
}

export function SystemTab({ run }: { run: RunDetail }) {
  if (run.system.length === 0) return <NoSamples run={run} />
  return (
    <div className="system-tab">
      {run.gpuNote && <p className="card notice muted">{run.gpuNote}</p>}
      <Throttling run={run} />
      <SystemCharts run={run} />
      <p className="muted">
        CPU and memory are summed over the run's processes, so pages that they share count once for
        each. A GPU is shown whole, with whatever else runs on it.
      </p>
    </div>
  )
}
