import { fullName } from '@shared/display'
import { countBusy, describeGpu, describeProcess, isInUse } from '@shared/gpu-words'
import type { Gpu, GpuProcess } from '@shared/gpus'
import type { HostInfo } from '@shared/hosts'
import { useRuns } from '../api/runs'
import { openRun } from '../route'
import { paletteColor } from '@shared/charts/palette'
import { ProgressBar } from '../ui/ProgressBar'

const HEADINGS = ['Busy', 'Memory', 'Power', 'Temp.', 'Used by']

function Occupant({ process }: { process: GpuProcess }) {
  const run = useRuns((state) => state.runs).find(({ id }) => id === process.run)
  const words = describeProcess(process)
  return (
    <div className="row" title={words}>
      {run && (
        <button className="row link-button name" onClick={() => openRun(run.id)}>
          <span className="dot" style={{ background: paletteColor(run.color) }} /> {fullName(run)}
        </button>
      )}
      <span className={run ? 'clip muted' : 'clip'}>{words}</span>
    </div>
  )
}

function GpuRow({ gpu, color }: { gpu: Gpu; color: string }) {
  const { index, name, busy, memory, memoryTotal, processes } = gpu
  const words = describeGpu(gpu)
  const filled = memory !== null && memoryTotal ? memory / memoryTotal : null
  return (
    <tr>
      <th scope="row">
        <div className="clip" title={name}>
          <span className="muted">{index}</span> {name.replace(/^NVIDIA /, '')}
        </div>
        {words.throttle && <div className="throttled">{words.throttle}</div>}
      </th>
      <td>
        {words.busy}
        {busy !== null && (
          <ProgressBar share={busy / 100} color={color} label={`Use of GPU ${index}`} />
        )}
      </td>
      <td>
        {words.memory}
        {filled !== null && (
          <ProgressBar share={filled} color={color} label={`Memory of GPU ${index}`} />
        )}
      </td>
      <td>{words.power}</td>
      <td>{words.temperature}</td>
      <td>
        {processes.map((process) => (
          <Occupant key={process.pid} process={process} />
        ))}
        {processes.length === 0 && (
          <span className={isInUse(gpu) === false ? 'free' : 'muted'}>{words.vacancy}</span>
        )}
      </td>
    </tr>
  )
}

export function Gpus({ host: { load, state } }: { host: HostInfo }) {
  const { gpus = [], gpuNote } = load ?? {}
  const isOnline = state === 'online'
  return (
    <>
      {gpus.length > 0 && (
        <table className={isOnline ? 'host-gpus' : 'host-gpus stale'} aria-label="GPUs">
          <thead>
            <tr>
              {[countBusy(gpus), ...HEADINGS].map((heading) => (
                <th key={heading} scope="col">
                  {heading}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {gpus.map((gpu) => (
              <GpuRow
                key={gpu.index}
                gpu={gpu}
                color={isOnline ? 'var(--accent)' : 'var(--muted)'}
              />
            ))}
          </tbody>
        </table>
      )}
      {gpuNote && <p className="muted question">{gpuNote}</p>}
    </>
  )
}
