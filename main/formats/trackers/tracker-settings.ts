// A tracker's settings and labels, less what it notes about its user.
import { REDACTED, type Setting } from '@shared/model'
import type { StoreLabels } from '../../model/digest'
import { redactAndCut, redactText } from '../../model/secrets/redaction'
import { settingsOfTree } from '../../model/settings/tree'
import type { Recorder } from '../placement/recorder'

const EMAIL = /[\w.+-]{1,64}@[a-z\d-]{1,63}(?:\.[a-z\d-]{1,63}){0,5}\.[a-z]{2,24}\b/gi
const BOOKKEEPING = /^(_wandb|wandb_version|_Username|_Created|_Group)(\.|$)/
const MAX_TAGS = 50

const withoutEmails = (text: string) => (text.includes('@') ? text.replace(EMAIL, REDACTED) : text)

export const withoutPersonalDetails = (text: string): string => redactText(withoutEmails(text))

/** A later value takes the place of an earlier one. */
export function recordTrackerSettings(recorder: Recorder, tree: object): void {
  for (const [name, value] of settingsOfTree(tree)) {
    const kept: Setting = typeof value === 'string' ? withoutEmails(value) : value
    if (!BOOKKEEPING.test(name)) recorder.setting(name.trim(), kept, true)
  }
}

/** What is left out or empty stays as it was. */
export function recordLabels(
  recorder: Recorder,
  { name, project, notes, tags }: StoreLabels,
): void {
  const clean = (text: string | undefined, length: number) =>
    redactAndCut(withoutEmails(text?.replaceAll('\0', '').trim() ?? ''), length) || undefined
  if (tags && tags.length > MAX_TAGS)
    recorder.warn('tags', `Only the first ${MAX_TAGS} of its tags are taken.`)
  const { digest } = recorder
  const before = digest.labels
  digest.labels = {
    name: clean(name, 200) ?? before?.name,
    project: clean(project, 200) ?? before?.project,
    notes: clean(notes, 10_000) ?? before?.notes,
    tags: tags?.length
      ? tags.slice(0, MAX_TAGS).flatMap((tag) => clean(tag, 100) ?? [])
      : before?.tags,
  }
}
