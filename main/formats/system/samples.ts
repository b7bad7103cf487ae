// The samples of a run's processes, disk and GPUs, one JSON object per line.
import { GPU_MEASURES, gpuKey } from '@shared/gpu-series'
import type { FormatReader } from '../format'
import type { LineState } from '../lines'
import { isObject } from '../structured/json'
import { forEachObject } from '../structured/trainmeter'
import { sampleOfReading } from './gpu-attribution'
import { parseReading } from './gpu-reading'

const OF_THE_SYSTEM = {
  'system/cpu': { field: 'cpu', unit: '%', scale: 1 },
  'system/memory': { field: 'rss', unit: 'MiB', scale: 2 ** -20 },
  'system/disk_free': { field: 'diskFree', unit: 'GiB', scale: 2 ** -30 },
  'system/disk_total': { field: 'diskTotal', unit: 'GiB', scale: 2 ** -30 },
}

export const samples: FormatReader<LineState> = {
  start: () => ({ isSkipping: false }),
  read: (state, bytes, offset, recorder) =>
    forEachObject(state, bytes, recorder, (sample, start) => {
      const place = {
        step: NaN,
        epoch: NaN,
        index: NaN,
        time: Number(sample.t),
        offset: offset + start,
      }
      const record = (
        key: string,
        value: unknown,
        { unit, scale }: { unit: string | null; scale: number },
      ) => {
        const track = typeof value === 'number' && recorder.track(key, null, null, unit)
        if (track) recorder.add(track, { ...place, value: value * scale }, 'keep')
      }
      // A job of several nodes has lines from each. Their working folder is the same.
      const node = typeof sample.node === 'string' ? sample.node : null
      for (const [key, measure] of Object.entries(OF_THE_SYSTEM)) {
        // The last sample may find the processes already gone.
        if (sample.rss === 0 && measure.field === 'rss') continue
        const isPerNode = node && !key.startsWith('system/disk')
        record(
          isPerNode ? `system/${node}/${key.split('/')[1]}` : key,
          sample[measure.field],
          measure,
        )
      }
      // A shell script cannot parse the driver's output, and passes it on.
      const { gpus, gpuNote }: Record<string, unknown> =
        typeof sample.nvidia === 'string' ? sampleOfReading(parseReading(sample.nvidia)) : sample
      const entries = Array.isArray(gpus) ? gpus.filter(isObject) : []
      const prefix = node ? `${node}:` : ''
      if (typeof gpuNote === 'string') recorder.digest.gpuNote = `${prefix} ${gpuNote}`.trim()
      else if (entries.length > 0 && recorder.digest.gpuNote?.startsWith(prefix))
        delete recorder.digest.gpuNote
      for (const gpu of entries) {
        if (typeof gpu.name === 'string') recorder.digest.facts.gpu = gpu.name
        for (const [name, measure] of Object.entries(GPU_MEASURES))
          record(gpuKey(prefix + String(gpu.id), name), gpu[measure.field], measure)
      }
    }),
}
