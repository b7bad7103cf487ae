// Holds a run's labels to their limits: an edit is refused, but a launch never fails for a label.
import { UsageError } from '@shared/errors'
import { MAX_NAME_LENGTH, MAX_PROJECT_LENGTH, MAX_TAG_LENGTH, MAX_TAGS } from '@shared/labels'
import { shorten } from './shorten'

interface LaunchLabels {
  name?: string
  project?: string
  tags?: string[]
}

/** Cuts what is too long, and says so. */
export function fitLabels({ name, project, tags = [] }: LaunchLabels) {
  const warnings = new Set<string>()
  function cut(subject: string, text: string, limit: number): string {
    if (text.length > limit) warnings.add(`${subject} was cut to ${limit} characters.`)
    return shorten(text, limit)
  }
  const distinct = [...new Set(tags)]
  if (distinct.length > MAX_TAGS) warnings.add(`Only the first ${MAX_TAGS} tags are kept.`)
  const labels = {
    name: name && cut('The name', name, MAX_NAME_LENGTH),
    project: project && cut("The project's name", project, MAX_PROJECT_LENGTH),
    tags: distinct.slice(0, MAX_TAGS).map((tag) => cut('A tag', tag, MAX_TAG_LENGTH)),
  }
  return { labels, warnings: [...warnings] }
}

interface TagEdit {
  tags?: string[]
  addedTags?: string[]
  removedTags?: string[]
}

/** Only new tags are held to the limits, so that a run which is past them can always lose some. */
export function editedTags(before: string[], edit: TagEdit): string[] {
  const { tags = before, addedTags = [], removedTags = [] } = edit
  const trimmed = (all: string[]) => new Set(all.map((tag) => tag.trim()))
  const known = trimmed(before)
  // A tag that was cut at the launch still answers to its whole text.
  const removed = trimmed(removedTags.flatMap((tag) => [tag, shorten(tag, MAX_TAG_LENGTH)]))
  const after = [...new Set([...tags, ...addedTags])].filter((tag) => !removed.has(tag.trim()))
  const fresh = after.filter((tag) => !known.has(tag.trim()))
  if (fresh.some(({ length }) => length > MAX_TAG_LENGTH))
    throw new UsageError(`Each of the tags can have at most ${MAX_TAG_LENGTH} characters.`)
  if (fresh.length > 0 && after.length > MAX_TAGS)
    throw new UsageError(`A run can have at most ${MAX_TAGS} tags.`)
  return after
}
