import type { DirectType } from '../source-type'

export const pathOfSweepJob = (runFolder: string, section: string): string =>
  `${runFolder}#${section}`

/** One job of a sweep that Stepwatch launched. */
export const sweepJob: DirectType = {
  kind: 'sweep job',
  location: 'job',
  files: 'host',
  isWrapped: true,
  sharesFiles: true,
  async open(host, { path }) {
    const [, runFolder, section] = /^(.*)#(\d+)$/s.exec(path)!
    return new (await import('./sweep-job-source')).SweepJobSource(host, runFolder!, section!)
  },
}
