// Bounds on what is read, all well above what trainers print. docs/formats.md lists them.
export const MAX_LINE_BYTES = 256 * 1024
export const MAX_NESTING = 16
/** A longer list of numbers is data, not a few metrics. */
export const MAX_LIST = 8
export const MAX_SERIES = 5000
export const MAX_KEY_LENGTH = 200
export const MAX_CAPTION_LENGTH = 2000
export const MAX_ATTEMPTS = 1000
export const MAX_SETTINGS = 1000
export const MAX_VALUES_OF_SETTING = 20
export const MAX_SETTING_LENGTH = 500
export const MAX_DOCUMENT_BYTES = 256 * 1024 ** 2
export const MAX_CONFIG_BYTES = 1024 ** 2
export const MAX_EVENT_BYTES = 64 * 1024 ** 2
export const MAX_UNPACKED_BYTES = 16 * 1024 ** 3
/** Logs pack about 10 to 50 times. Only a file made to fill disks packs this well. */
export const MAX_PACKING_RATIO = 500
/** Kinds of line of which evidence is kept at one time. */
export const MAX_KINDS = 600

export const MAX_PATH_LENGTH = 500
/** Of the checkpoints that one stream names, the last are kept, and the best. */
export const MAX_CHECKPOINTS = 100
