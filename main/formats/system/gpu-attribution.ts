// Decides which GPUs of a reading are a run's.
import { isInUse } from '@shared/gpu-words'
import type { Gpu } from '@shared/gpus'
import { noteOn, type GpuReading } from './gpu-reading'

const CONTAINER_NOTE =
  "In this container the GPUs' processes cannot be told apart. Name the run's GPUs in CUDA_VISIBLE_DEVICES; by UUID, if they are of several models."
const ASSUMED_NOTE =
  "In this container the GPUs' processes cannot be told apart, so the run is charged with the busy GPUs that it may use."

/** Null where that cannot be told: CUDA numbers GPUs of several models otherwise than nvidia-smi. */
function usableGpus({ gpus, visibleDevices }: GpuReading): Gpu[] | null {
  if (visibleDevices === null) return gpus.length === 1 ? gpus : null
  const names = visibleDevices.split(',').map((name) => name.trim())
  const areAlike = new Set(gpus.map(({ name }) => name)).size === 1
  if (!areAlike && names.some((name) => /^\d+$/.test(name))) return null
  return gpus.filter(({ index, uuid }) =>
    names.some((name) => name === String(index) || (/^GPU-./.test(name) && uuid.startsWith(name))),
  )
}

function charge(reading: GpuReading): { gpus: Gpu[]; note?: string } {
  const hasAny = ({ processes }: Gpu, pids: number[]) =>
    processes.some(({ pid }) => pids.includes(pid))
  const own = reading.gpus.filter((gpu) => hasAny(gpu, reading.runPids))
  if (own.length > 0 || !reading.isInContainer) return { gpus: own }

  // In a container the driver may list the host's pids, or none. One that exists here shows that pids do match.
  const unexplained = reading.gpus.filter(isInUse)
  if (unexplained.length === 0 || reading.seenPids.length > 0) return { gpus: [] }
  const gpus = usableGpus(reading)?.filter(isInUse)
  if (!gpus) return { gpus: [], note: CONTAINER_NOTE }
  return { gpus, note: gpus.length > 0 ? ASSUMED_NOTE : undefined }
}

/** The fields `gpus` and `gpuNote` of a line of samples. */
export function sampleOfReading(reading: GpuReading) {
  const { gpus, note } = charge(reading)
  return {
    gpus: gpus.map(({ index, uuid: _uuid, isMig: _isMig, processes: _processes, ...measures }) => ({
      id: String(index),
      ...measures,
    })),
    gpuNote: noteOn(reading, gpus) ?? note ?? null,
  }
}
