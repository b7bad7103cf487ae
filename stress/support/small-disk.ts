import { execFileSync } from 'node:child_process'
import { appendFileSync, mkdirSync, rmSync } from 'node:fs'
import { BIN, expect } from '../../e2e/support/stepwatch'
import { lastCommit } from './soundness'

/** Puts Stepwatch's folder on a small tmpfs, which only the processes of this test can see. */
export async function mountSmallDisk(stepwatch, bytes = 64 * 1024 ** 2) {
  const { home } = stepwatch
  mkdirSync(home)
  const script = `mount -t tmpfs -o size=${bytes} tmpfs "$0" && echo mounted && exec cat`
  const lifecycle = stepwatch.launch('unshare', ['-rm', 'sh', '-c', script, home])
  await lifecycle.prints('mounted')
  const { pid } = lifecycle.child
  const enter = ['-t', pid, '-U', '-m', '--preserve-credentials', process.execPath, BIN]
  stepwatch.start = (words, options) => stepwatch.launch('nsenter', [...enter, ...words], options)

  const inside = `/proc/${pid}/root${home}`
  const filler = Buffer.alloc(bytes)
  return {
    inside,
    fill: () => expect(() => appendFileSync(`${inside}/filler`, filler)).toThrow('ENOSPC'),
    free: () => rmSync(`${inside}/filler`, { force: true }),
    lastCommit: () => lastCommit({ home: inside }),
    copyOut: () => execFileSync('cp', ['-a', `${inside}/.`, home]),
  }
}
