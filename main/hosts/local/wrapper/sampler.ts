import { appendFile, statfs } from 'node:fs/promises'
import { join } from 'node:path'
import { sampleOfReading } from '../../../formats/system/gpu-attribution'
import { parseReading } from '../../../formats/system/gpu-reading'
import { localGpuReading } from '../../gpu/local-reading'
import { RUN_FILES } from '../../run-folder'
import { treeOf, variableOf } from '../processes'

/** Short runs get a curve too, and long ones stay cheap. */
const intervalMs = (count: number) => (count === 0 ? 250 : count < 60 ? 1000 : 5000)

/** The returned function gives a GPU reading's fields the first time that it sees that reading. */
function gpuSampler(home: string): (pids: number[]) => Promise<object> {
  let lastText = ''
  return async (runPids) => {
    const text = await localGpuReading(home)
    if (text === '' || text === lastText) return {}
    lastText = text
    const reading = parseReading(text)
    const asked = reading.isInContainer ? [...runPids].sort((a, b) => a - b) : []
    const visibleDevices =
      asked.flatMap((pid) => variableOf(pid, 'CUDA_VISIBLE_DEVICES') ?? []).at(-1) ?? null
    return sampleOfReading({ ...reading, runPids, visibleDevices })
  }
}

/** The returned function gives the previous call's result, since a network file system may hang. */
function diskSampler(folder: string): () => object {
  let answer: object | null = {}
  function take(): object {
    const taken = answer
    if (taken === null) return {}
    answer = null
    statfs(folder).then(
      ({ bavail, blocks, bsize }) =>
        (answer = blocks > 0 ? { diskFree: bavail * bsize, diskTotal: blocks * bsize } : {}),
      () => (answer = {}),
    )
    return taken
  }
  take()
  return take
}

/** Samples the CPU, memory, disk and GPUs of a process tree until the returned function is called. */
export function startSampling(
  roots: () => number[],
  { folder, cwd, home }: { folder: string; cwd: string; home: string },
  onProcesses: (pids: number[]) => void,
): () => void {
  const sampleGpus = gpuSampler(home)
  const sampleDisk = diskSampler(cwd)
  let last = { time: performance.now(), cpuSeconds: 0 }
  let count = 0
  let timer: NodeJS.Timeout | undefined

  async function sample(): Promise<void> {
    const tree = await treeOf(roots())
    if (tree.length === 0) return
    onProcesses(tree.map(({ pid }) => pid))
    const sum = (pick: (process: (typeof tree)[number]) => number) =>
      tree.reduce((total, one) => total + pick(one), 0)
    const now = {
      time: performance.now(),
      cpuSeconds: sum(({ cpu }) => ('seconds' in cpu ? cpu.seconds : 0)),
    }
    const counted = ((now.cpuSeconds - last.cpuSeconds) / (now.time - last.time)) * 100_000
    const cpu = counted + sum((one) => ('percent' in one.cpu ? one.cpu.percent : 0))
    last = now
    // When a process leaves the tree, its CPU time leaves the total, so this interval's use is
    // unknown.
    const line = {
      t: Date.now(),
      cpu: cpu < 0 ? null : Math.round(cpu * 10) / 10,
      rss: sum((one) => one.memoryBytes()),
      ...sampleDisk(),
      ...(await sampleGpus(tree.map(({ pid }) => pid))),
    }
    await appendFile(join(folder, RUN_FILES.samples), `${JSON.stringify(line)}\n`)
  }

  function schedule(): void {
    timer = setTimeout(async () => {
      await sample().catch(() => {})
      if (timer) schedule()
    }, intervalMs(count++))
  }

  schedule()
  return () => {
    clearTimeout(timer)
    timer = undefined
  }
}
