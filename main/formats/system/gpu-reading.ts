// One reading of a host's GPUs: what nvidia-smi and dcgmi printed, each line behind a tag.
import type { Gpu, GpuProcess } from '@shared/gpus'

/** Rows are read by position. Drivers still accept the older name of the throttle reasons. */
export const GPU_QUERY =
  '--query-gpu=index,uuid,utilization.gpu,memory.used,memory.total,power.draw,temperature.gpu,' +
  'clocks.sm,clocks.max.sm,clocks_throttle_reasons.active,mig.mode.current,name'
export const APP_QUERY = '--query-compute-apps=gpu_uuid,pid,process_name'
export const CSV_FORMAT = '--format=csv,noheader,nounits'
/** That of a program that was killed. */
export const HUNG_STATUS = 137

const GPU_COLUMNS = GPU_QUERY.split(',').length
const MEBIBYTE = 2 ** 20
const MAX_COMPLAINT_LENGTH = 200

const STATUS_NOTES = new Map([
  ['127', 'No NVIDIA GPU: nvidia-smi is not on the PATH.'],
  [String(HUNG_STATUS), 'nvidia-smi does not answer, so the GPUs cannot be read.'],
  ['unwritable', "GPUs are not sampled, because Stepwatch's folder cannot be written."],
])

export interface GpuReading {
  status: string
  gpus: Gpu[]
  /** The first line that nvidia-smi printed in place of a row. */
  complaint: string | null
  isInContainer: boolean
  /** The pids that exist where the reading was taken. */
  seenPids: number[]
  /** A wrapper adds these: its run's pids, and its CUDA_VISIBLE_DEVICES. */
  runPids: number[]
  visibleDevices: string | null
}

/** The driver has many words for a missing value. */
function numberOf(text = '', scale = 1): number | null {
  return /^(\d+(\.\d+)?|0x[\da-f]+)$/i.test(text) ? Number(text) * scale : null
}

const wordsOf = (line: string) => line.trim().split(/\s+/)

/** Each GPU's cells by the names in the header, since the columns vary. */
function tableOf(lines: string[]): Map<number, Record<string, string | undefined>> {
  const names = wordsOf(lines.find((line) => line.startsWith('#'))?.slice(1) ?? '')
  const rows = lines.map((line) => wordsOf(line.replace(/^GPU /, '')))
  return new Map(
    rows.map((row) => [
      Number(row[0]),
      Object.fromEntries(names.map((name, at) => [name, row[at]])),
    ]),
  )
}

export function parseReading(text: string): GpuReading {
  const lines = text.split(/\r?\n/)
  const tagged = (tag: string) =>
    lines.filter((line) => line.startsWith(`${tag} `)).map((line) => line.slice(tag.length + 1))
  const owners = new Map(tagged('owner').map((line) => [Number(wordsOf(line)[0]), wordsOf(line)]))
  const apps = tagged('app').map((line) => line.split(', '))
  const [gpm, dcgm] = [tableOf(tagged('dmon')), tableOf(tagged('dcgm'))]

  function processOf([, pid, ...name]: string[]): GpuProcess {
    const [, user = null, run = null] = owners.get(Number(pid)) ?? []
    return { pid: Number(pid), name: name.join(', '), user, run }
  }

  function gpuOf(cells: string[]): Gpu {
    const [id, uuid, busy, used, total, power, heat, clock, maxClock, throttle, mig, ...name] =
      cells
    const index = Number(id)
    const activity = (gpmName: string, dcgmName: string) =>
      numberOf(gpm.get(index)?.[gpmName]) ?? numberOf(dcgm.get(index)?.[dcgmName], 100)
    return {
      index,
      uuid: uuid!,
      name: name.join(', '),
      isMig: mig === 'Enabled',
      busy: numberOf(busy),
      memory: numberOf(used, MEBIBYTE),
      memoryTotal: numberOf(total, MEBIBYTE),
      power: numberOf(power),
      temperature: numberOf(heat),
      clock: numberOf(clock),
      maxClock: numberOf(maxClock),
      throttle: numberOf(throttle),
      smActive: activity('smutil', 'SMACT'),
      tensorActive: activity('mmaact', 'TENSO'),
      dramActive: activity('dram', 'DRAMA'),
      processes: apps.filter((app) => app[0] === uuid && numberOf(app[1])).map(processOf),
    }
  }

  const rows = tagged('gpu').map((line) => line.split(', '))
  const isGpu = (cells: string[]) => cells.length >= GPU_COLUMNS && /^\d+$/.test(cells[0]!)
  return {
    status: tagged('status')[0] ?? '',
    gpus: rows.filter(isGpu).map(gpuOf),
    complaint: rows.find((cells) => !isGpu(cells))?.join(', ') ?? null,
    isInContainer: lines.includes('container'),
    seenPids: [...owners.keys()],
    runPids: tagged('pids').flatMap(wordsOf).map(Number),
    visibleDevices: tagged('visible')[0] ?? null,
  }
}

/** Says why the reading failed, or what it lacks about these GPUs. */
export function noteOn({ status, complaint }: GpuReading, gpus: Gpu[]): string | null {
  const known = STATUS_NOTES.get(status)
  if (known) return known
  if (complaint) return `nvidia-smi says: ${complaint.slice(0, MAX_COMPLAINT_LENGTH)}`
  if (status !== '0') return `nvidia-smi failed with status ${status}.`
  if (gpus.some(({ isMig }) => isMig))
    return 'With MIG on, a GPU does not tell how busy it is, and its memory, power and clocks are those of the whole card.'
  const unified = gpus.find(({ memoryTotal }) => memoryTotal === null)
  return unified ? `${unified.name} does not report its memory.` : null
}
