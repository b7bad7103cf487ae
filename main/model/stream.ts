// A stream is one file of a run, with how far it has been read.
import type { Split } from '@shared/model'
import type { FileEvidence } from '@shared/run-files'
import type { Digest, Zone } from './digest'

/** Turns a file's own keys into the run's, where its place says more than its contents. */
export interface Naming {
  /** Taken off the start of a key. */
  strip?: string
  prefix?: string
  /** `add_scalars` writes the tag `loss` to the folder `loss_val`, for the key `loss/val`. */
  tagFolder?: string
  /** The writer's bookkeeping, which is no metric. */
  omit?: string[]
}

/** What only some streams have. */
export interface StreamDetails {
  naming?: Naming
  /** Its place in its lane, where the files' names do not tell. */
  order?: number
  /** Set for a file that the run's source does not name itself. */
  evidence?: FileEvidence
  /** It came by another way than the job's own search, which therefore never takes it away. */
  isKept?: boolean
  /** A tracker's record of what the job printed, which a job that has its own log does without. */
  isCopyOfConsole?: boolean
  /** The file is older than the run, so it may begin with an earlier job's rows. */
  predatesRun?: boolean
}

/** One file of a run. */
export interface StreamSpec extends StreamDetails {
  path: string
  format: string
  keepsText: boolean
  /** Streams of one lane continue each other, as a folder's event files do. Lanes run side by side. */
  lane: string
  /** The split that the file's place implies, as for `validation/events.out.tfevents…`. */
  split: Split | null
  /** Which job of a sweep's one console log, or which run of a database. The stream holds only that part. */
  section?: string
}

export type Span = [from: number, to: number]

/** How far a file has been copied, and how to recognise it again. */
export interface FileCursor {
  /** Counts the times that the file was replaced, truncated or rotated. */
  generation: number
  /** In a gzipped file, this counts unpacked bytes and `packedOffset` the file's own. */
  offset: number
  packedOffset: number | null
  /** The file is gzipped, and ends before its packed data does. */
  isCutShort: boolean
  /** The file's text is these earlier parts of the kept log, and then all of it from `from` on. */
  kept: { earlier: Span[]; from: number }
  /** Set while a log that started over has only repeated so many bytes of that text. */
  repeating: { length: number; followsRotation: boolean } | null
  inode: string | null
  size: number
  modifiedAt: number | null
  /** Hashes of the file's first bytes and of those just before `offset`. */
  headHash: string
  tailHash: string
  /** Of all bytes before `offset`; null once they are too many to read again. */
  checksum: number | null
  /** The last few runs of zero bytes, which the file's writer may yet fill in. */
  holes: Span[]
  encoding: 'utf8' | 'utf16le' | 'utf16be' | null
  /** The file was written over a stretch of time, not copied in one go. */
  grows: boolean
  /** The longest pause after which the file has grown again. */
  longestPauseMs: number
  /** How much of the wrapper's marks file has been copied; null where marks are arrival times. */
  marksOffset: number | null
  /** For a tracker's store: how far each of its tables or files has been taken. */
  places?: Record<string, number>
  /** Set once the file's times have shown the zone of its stamps. */
  zone?: Zone
}

/** A cursor's `inode` for one job's part of a sweep's log, which is closed once the next job begins. */
export const SECTION_INODES = { open: 'open section', closed: 'closed section' } as const

/** How the `inode` of a run in a tracker's store begins. It is closed once the store says that it has ended. */
export const STORE_INODES = { open: 'open store', closed: 'closed store' } as const

export const UNREAD_FILE: FileCursor = {
  generation: 0,
  offset: 0,
  packedOffset: null,
  isCutShort: false,
  kept: { earlier: [], from: 0 },
  repeating: null,
  inode: null,
  size: 0,
  modifiedAt: null,
  headHash: '',
  tailHash: '',
  checksum: null,
  holes: [],
  encoding: null,
  grows: false,
  longestPauseMs: 0,
  marksOffset: null,
}

export interface Stream extends StreamSpec {
  id: number
  file: FileCursor
  /** The bytes taken from the file, over all its generations. */
  length: number
  /** Offsets at which the file was written anew. */
  rewrites: number[]
  /** Behind `length` while kept text waits to be read. */
  readTo: number
  digest: Digest
  /** The version of the format's reader that read it; 0 if it is to be read again. */
  readerVersion: number
}

export interface SavedReader {
  state: string | null
  remainder: Buffer
  /** What the stream has shown of its kinds of line and its dates. */
  evidence: string | null
}

export const NO_READER: SavedReader = { state: null, remainder: Buffer.alloc(0), evidence: null }

/** Says when the log's byte at `offset` was printed. */
export interface Mark {
  offset: number
  time: number
}

export const SYSTEM_LANE = 'system'

/** A tracker's console may turn up as a file of its own after it was found inside the tracker's. */
export const repeatsConsole = (spec: StreamSpec, known: StreamSpec[]): boolean =>
  !!spec.isCopyOfConsole && known.some((one) => one.isCopyOfConsole && one.order === spec.order)
