// The limits of what a user calls a run.

export const MAX_NAME_LENGTH = 500
export const MAX_PROJECT_LENGTH = 200
export const MAX_TAG_LENGTH = 200
export const MAX_TAGS = 200
