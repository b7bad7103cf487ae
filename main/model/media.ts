// A medium on its way into the catalog, and the types that it may have there.
import { filetypemime } from 'magic-bytes.js'
import type { MediaKind } from '@shared/media'

export interface LoggedMedium {
  key: string
  kind: MediaKind
  attempt: number
  step: number
  byEpoch?: boolean
  time: number | null
  /** Its place among those that were logged in one call. */
  item: number
  caption: string | null
  /** The contents, or the path of the file that has them, relative to its stream's folder. */
  source: Buffer | string
}

export const MAX_MEDIUM_BYTES = 64 * 1024 ** 2

/** None of these can run or fetch anything. */
const SHOWN_TYPES: Partial<Record<MediaKind, RegExp>> = {
  image: /^image\/(png|jpeg|gif|webp|bmp)$/,
  audio: /^audio\/(x-)?(wav|mpeg|ogg|flac)$/,
}

/** By its contents, whatever its name or its store says. Null if it is not what its kind should be. */
export function typeOfMedium(kind: MediaKind, bytes: Buffer): string | null {
  const shown = SHOWN_TYPES[kind]
  if (shown) return filetypemime(bytes.subarray(0, 64)).find((type) => shown.test(type)) ?? null
  return kind === 'text' ? 'text/plain' : 'application/json'
}

export const isPictureFile = (name: string): boolean =>
  /^[^.].*\.(png|jpe?g|gif|webp|bmp)$/i.test(name)
