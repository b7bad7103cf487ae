import type { Runs } from '../../catalog/runs'
import { sourceType } from '../../sources/registry'

/** A run that is nothing but a file. A folder or a job that turns out to hold the file takes it over. */
export const isFileRun = (runs: Runs, id: string): boolean =>
  sourceType(runs.get(id)!.locator.kind).location === 'file'

export function hasListedFileRun(runs: Runs, host: string, path: string): boolean {
  const id = runs.idAt(host, path)
  return !!id && isFileRun(runs, id) && runs.get(id)!.standing === 'listed'
}

/** A run that is only files, unlike one that a wrapper or a scheduler reports on. */
export const isPlainRun = (runs: Runs, id: string): boolean =>
  !!sourceType(runs.get(id)!.locator.kind).mayResume
