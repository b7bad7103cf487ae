import { statfsSync } from 'node:fs'
import { availableParallelism, homedir } from 'node:os'
import { currentLoad, mem } from 'systeminformation'
import type { HostLoad } from '@shared/hosts'
import { hostGpus } from '../gpu/host-gpus'
import { localGpuReading } from '../gpu/local-reading'
import type { Home } from './home'

export async function localLoad(home: Home): Promise<HostLoad> {
  const [cpu, memory, gpus] = await Promise.all([
    currentLoad(),
    mem(),
    hostGpus(() => localGpuReading(home.folder)),
  ])
  const { blocks, bavail, bsize } = statfsSync(homedir())
  return {
    cores: availableParallelism(),
    cpu: cpu ? cpu.currentLoad / 100 : null,
    memory: memory && { totalBytes: memory.total, usedBytes: memory.total - memory.available },
    disk: { totalBytes: blocks * bsize, usedBytes: (blocks - bavail) * bsize },
    ...gpus,
  }
}
