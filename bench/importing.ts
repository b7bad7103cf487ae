import { rmSync } from 'node:fs'
import { median, repeated, report, runMeasured } from './measure'

export const TURNS = 3
const MEMORY_MB = 250

export async function importAfresh(stepwatch, source, turns = TURNS) {
  const runs = await repeated(turns, () => {
    rmSync(stepwatch.home, { recursive: true, force: true })
    return runMeasured(stepwatch, ['add', source])
  })
  return {
    seconds: median(runs.map(({ seconds }) => seconds)),
    megabytes: Math.max(...runs.map(({ megabytes }) => megabytes)),
  }
}

export function reportMemory(name, whole, tenth) {
  const figure = `${whole.megabytes} MB; ${tenth.megabytes} MB at a tenth`
  const isFlat = whole.megabytes <= 1.5 * tenth.megabytes
  report(`${name}: memory`, figure, `${MEMORY_MB} MB, flat`, whole.megabytes <= MEMORY_MB && isFlat)
}
