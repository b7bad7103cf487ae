// A host's GPUs. A reading that is missing is null.

export interface GpuProcess {
  pid: number
  name: string
  /** Null for a process that cannot be seen from here. */
  user: string | null
  /** The id of the launched run that it belongs to. */
  run: string | null
}

/** The numbers have the names and units of a line of samples; see gpu-series.ts. */
export interface Gpu {
  index: number
  uuid: string
  name: string
  isMig: boolean
  busy: number | null
  memory: number | null
  memoryTotal: number | null
  power: number | null
  temperature: number | null
  clock: number | null
  maxClock: number | null
  throttle: number | null
  smActive: number | null
  tensorActive: number | null
  dramActive: number | null
  processes: GpuProcess[]
}

export interface HostGpus {
  gpus: Gpu[]
  /** Why there are none, or why some of their readings are missing. */
  gpuNote: string | null
}
