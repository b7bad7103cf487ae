// Gives each contender a name that no other has.
import { formatSetting } from '@shared/display'
import { settingsById } from '../../model/settings/names'
import { labelsOf } from './labels'
import { differingChoices, SEED_IN_NAME, type Recipe } from './recipe'

export interface Group {
  members: Recipe[]
  /** Set for a group that was made by hand. */
  givenName?: string
}

const MAX_SETTINGS = 2
/** A word with the separator before it. The dot of `lr0.1` separates nothing. */
const WORD = /[-_/. ]*(?:\d\.\d|[^-_/. ])+/g
const COUNTER = /^[-_/. ]*(s|v|run|rep|version)?$/i

/** The words that all names have: "adam" for `s0-adam` and `s1-adam`, or `adam0` and `adam1`. */
function sharedName(members: Recipe[]): string {
  const [first, ...others] = members.map(
    ({ run }): string[] => run.name.replace(SEED_IN_NAME, '').match(WORD) ?? [],
  )
  const stem = (word = '') => word.replace(/\d+$/, '')
  const words = first!.map((word, at) => {
    if (others.every((other) => other[at] === word)) return word
    const isNumbered = others.every((other) => stem(other[at]) === stem(word))
    return isNumbered && !COUNTER.test(stem(word)) ? stem(word) : ''
  })
  return words.join('').replace(/^[-_/. ]+|[-_/. ]*\bversion$/g, '')
}

/** The settings that tell a group from the others, such as "optimizer=adam". */
function settingsApart([own]: Recipe[], rivals: Group[]): string {
  const ids = new Set(rivals.flatMap(({ members }) => differingChoices(own!, members[0]!)))
  return [...ids]
    .filter((id) => own!.choices.has(id))
    .sort()
    .slice(0, MAX_SETTINGS)
    .map((id) => `${id}=${formatSetting(own!.choices.get(id)!)}`)
    .join(', ')
}

/** Where names clash or are lacking, the settings that differ tell groups apart, or else their labels. */
export function namesOfGroups(groups: Group[]): string[] {
  const plain = groups.map(
    ({ members, givenName }) =>
      givenName ?? (members.length === 1 ? members[0]!.run.name : sharedName(members)),
  )
  const told = groups.map((group, index) => {
    const name = plain[index]!
    if (group.givenName !== undefined || group.members.length === 1) return name
    const rivals = groups.filter((other, at) => other !== group && (!name || plain[at] === name))
    const apart = settingsApart(group.members, rivals)
    if (!apart) return name || 'seeds'
    // A name that all have, such as `lightning_logs`, tells nothing.
    return name && plain.some((other) => other !== name) ? `${name} (${apart})` : apart
  })
  return groups.map((group, index) => {
    const name = told[index]!
    const isTaken = group.givenName === undefined && told.indexOf(name) !== told.lastIndexOf(name)
    if (!isTaken) return name
    const namesakes = groups.filter((_, at) => told[at] === name)
    const labels = labelsOf(
      namesakes.map(({ members: [first] }) => ({
        run: first!.run,
        settings: Object.fromEntries(settingsById(first!.run.settings)),
      })),
    )
    const label = labels[namesakes.indexOf(group)]
    // A name that all have tells nothing.
    return !label
      ? name
      : namesakes.length === groups.length && label.includes('=')
        ? label
        : `${name} (${label})`
  })
}
