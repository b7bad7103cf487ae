// What a bundle's files are called, and how it is recognised. docs/export.md describes it.
import { createHash } from 'node:crypto'

/** Raise it when an older Stepwatch would misread a bundle. Added fields need no new version. */
export const BUNDLE_VERSION = 1
export const CHECKSUMS = 'checksums.json'

/** A bundle's zip has 32-bit sizes. */
export const MAX_BUNDLE_BYTES = 2 * 1024 ** 3 - 1
export const MAX_BUNDLE_FILES = 65_535

export type StreamFile = 'log.txt' | 'marks.bin' | 'points.bin' | 'media.bin'

export const runFile = (run: string): string => `runs/${run}/run.json`
export const streamFile = (run: string, stream: number, name: StreamFile): string =>
  `runs/${run}/${stream}/${name}`

export const MARK_BYTES = 16

export const newChecksum = () => createHash('sha256')
