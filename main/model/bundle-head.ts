// How a bundle is recognised by its first bytes.

export const MANIFEST = 'stepwatch-bundle.json'

const NAME_IN_ZIP_HEADER = 30

export const BUNDLE_HEAD_BYTES = NAME_IN_ZIP_HEADER + MANIFEST.length

/** A bundle is a zip whose first file is the manifest. */
export const startsLikeBundle = (head: Buffer): boolean =>
  head.toString('latin1', 0, 4) === 'PK\x03\x04' &&
  head.toString('latin1', NAME_IN_ZIP_HEADER, BUNDLE_HEAD_BYTES) === MANIFEST
