// A detector knows how one tool lays out a job's folder.
import type { StreamSpec } from '../../../model/stream'
import type { FoundRun } from '../../source'
import type { FolderReader } from '../folder-reader'
import type { Listing } from '../listing'

export interface Folder {
  path: string
  listing: Listing
  reader: FolderReader
  /** Its event files, and the metric files with fixed names that show training. */
  streams: StreamSpec[]
  /** The runs that a subfolder would give by itself, a few levels deep. */
  runsUnder(subfolder: string): Promise<FoundRun[]>
}

export interface Detected extends Partial<Pick<FoundRun, 'name' | 'report' | 'hints'>> {
  /** Each takes the place of any other stream with its path. */
  streams?: StreamSpec[]
  /** The subfolders that belong to the job, and hold no runs of their own. */
  absorbed?: string[]
  /** The tool makes the folder for one job, so all files in it are that job's. */
  isOneJob?: boolean
  /** The tool's files that are not read. */
  ignored?: RegExp
}

/** Null if the folder is not of its kind. */
export type Detector = (folder: Folder) => Promise<Detected | null>
