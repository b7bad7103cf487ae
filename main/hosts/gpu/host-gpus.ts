import { setTimeout as pause } from 'node:timers/promises'
import type { HostGpus } from '@shared/gpus'
import { noteOn, parseReading } from '../../formats/system/gpu-reading'

const FIRST_READING_MS = 4000
const RETRY_MS = 200

/** A host's GPUs. Waits briefly for the first reading of a sampler that has just started. */
export async function hostGpus(latestReading: () => Promise<string>): Promise<HostGpus> {
  const deadline = performance.now() + FIRST_READING_MS
  let text = await latestReading()
  while (text === '' && performance.now() < deadline) {
    await pause(RETRY_MS)
    text = await latestReading()
  }
  if (text === '') return { gpus: [], gpuNote: 'nvidia-smi has not answered yet.' }
  const reading = parseReading(text)
  return { gpus: reading.gpus, gpuNote: noteOn(reading, reading.gpus) }
}
