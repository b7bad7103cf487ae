// Turns the patterns of `sbatch --output` into paths.
import { posix } from 'node:path'
import type { Listing } from './slurm-job'

const NO_ARRAY_INDEX = '4294967294'
const MAX_PADDING = 10
/** No path holds this, so it can stand for what is not certain. */
export const ANYTHING = '\0'

/**
 * `%N` is the node's host name, which need not be its name in Slurm, `%s` varies by version, and
 * only squeue tells what `%S` is. These are sought, in a name that holds the job's id.
 */
export function expandPattern(pattern: string, { id, name, restarts, output }: Listing): string {
  const [array = id, index = NO_ARRAY_INDEX] = id.split('_')
  const numbers: Record<string, string | number> = {
    A: array,
    a: index,
    b: Number(index) % 10,
    j: output.number,
    J: output.number,
    n: 0,
    t: 0,
    r: restarts,
  }
  const namesJob = /%\d*[jJA]/.test(posix.basename(pattern))
  const expand = (whole: string, width: string, letter: string, at: number) => {
    const maySeek = namesJob && !pattern.includes('/', at)
    const words: Record<string, string> = {
      '%': '%',
      x: name,
      u: output.user,
      N: maySeek ? ANYTHING : (output.batchHost?.split('.')[0] ?? whole),
      s: maySeek ? ANYTHING : 'batch',
      S: output.sluid ?? (maySeek ? ANYTHING : whole),
    }
    const padded = numbers[letter]?.toString().padStart(Math.min(Number(width), MAX_PADDING), '0')
    return padded ?? words[letter] ?? whole
  }
  const path = pattern.includes('\\')
    ? pattern.replace(/\\(\\?)/g, '$1')
    : pattern.replace(/%(\d*)(.)/g, expand)
  return posix.resolve(output.workDir ?? '/', path)
}

export function fitsName(sought: string, name: string): boolean {
  const parts = sought.split(ANYTHING).map((part) => part.replace(/[^\w\s]/g, '\\$&'))
  return new RegExp(`^${parts.join('[\\w.%-]+')}$`).test(name)
}

/** The id in a name such as `slurm-12.out`, `train_12_3.err` or `train.o12`, if it is this job's or array's. */
export function jobOfLogName(name: string, id: string): string | null {
  const number = `(${id}${id.includes('_') ? '' : '(?:_\\d+)?'})`
  // After digits and an underscore, a short number is more likely the index of another job's task.
  const start = id.length < 5 ? '(?:^|[-.]|(?<!\\d)_)' : '(?:^|[-._])'
  const match = new RegExp(`${start}${number}\\.(?:out|err)$|\\.[oe]${number}$`).exec(name)
  return match?.[1] ?? match?.[2] ?? null
}
