// How the code and the packages of two launches differ.
import {
  filesOfDiff,
  type ChangedValue,
  type CodeComparison,
  type CodeRecord,
  type EnvironmentRecord,
  type GitRecord,
} from '@shared/code'
import { plural } from '@shared/display'

const MAX_NAMED = 3

const short = (commit: string) => commit.slice(0, 8)

function listed(names: string[]): string {
  const more = names.length - MAX_NAMED
  return new Intl.ListFormat('en-GB').format(
    more > 0 ? [...names.slice(0, MAX_NAMED), `${more} more`] : names,
  )
}

function changedValues(
  first: Record<string, string>,
  second: Record<string, string>,
): ChangedValue[] {
  const valueIn = (values: Record<string, string>, name: string) =>
    Object.hasOwn(values, name) ? values[name]! : null
  return [...new Set([...Object.keys(first), ...Object.keys(second)])]
    .sort()
    .map((name): ChangedValue => [name, valueIn(first, name), valueIn(second, name)])
    .filter(([, a, b]) => a !== b)
}

const changesOf = ({ diff }: GitRecord) =>
  Object.fromEntries(filesOfDiff(diff ?? '').map(({ path, text }) => [path, text]))

function uncommittedApart(first: GitRecord, second: GitRecord): CodeComparison['uncommitted'] {
  // The `index` line abbreviates hashes, to a length that grows with the repository.
  const plain = (text: string | null) => text?.replace(/^index .*\n/m, '')
  if (first.diff === null || second.diff === null) return []
  return changedValues(changesOf(first), changesOf(second))
    .filter(([, a, b]) => plain(a) !== plain(b))
    .map(([path, a, b]) => ({ path, first: a, second: b }))
}

const isWhole = ({ dirty, diff, isCut }: GitRecord) => !dirty || (diff !== null && !isCut)

const factsOf = ({ interpreter, driver, variables }: EnvironmentRecord) => ({
  ...(interpreter && { Python: interpreter.version, Interpreter: interpreter.path }),
  ...(driver && { 'NVIDIA driver': driver }),
  ...variables,
})

function aboutCode(
  first: GitRecord | null,
  second: GitRecord | null,
  found: Omit<CodeComparison, 'summary'>,
): string {
  if (!first || !second)
    return `The code of ${first || second ? 'one' : 'neither'} run is ${first || second ? 'not ' : ''}recorded.`
  const { uncommitted, untracked } = found
  const strays = [...untracked.onlyFirst, ...untracked.onlySecond]
  const parts = [
    first.commit !== second.commit &&
      `the commits differ (${short(first.commit)} and ${short(second.commit)})`,
    uncommitted.length > 0 &&
      `uncommitted changes differ in ${listed(uncommitted.map(({ path }) => path))}`,
    strays.length > 0 && `only one has the untracked ${listed(strays)}`,
  ].filter((part) => part !== false)
  if (parts.length > 0)
    return `${parts.join('; ').replace(/^./, (letter) => letter.toUpperCase())}.`
  if (!isWhole(first) || !isWhole(second))
    return 'The commit is the same, but not all uncommitted changes were recorded.'
  return first.untracked.length > 0
    ? 'The tracked code is the same; of untracked files, only the names are known.'
    : 'The code is the same.'
}

/** `between` is the diff from the first commit to the second, if their repository could be asked. */
export function compareCode(
  first: CodeRecord | null,
  second: CodeRecord | null,
  between: string | null,
): CodeComparison {
  const [a, b] = [first?.git ?? null, second?.git ?? null]
  const [ours, theirs] = [first?.environment, second?.environment]
  const hasPackages = !!ours?.interpreter && !!theirs?.interpreter
  const onlyIn = (one: GitRecord | null, other: GitRecord | null) =>
    one?.diff == null || other?.diff == null
      ? []
      : one.untracked.filter((path) => !other.untracked.includes(path))
  const found = {
    commits: [a?.commit ?? null, b?.commit ?? null] as CodeComparison['commits'],
    files: between === null ? null : filesOfDiff(between),
    uncommitted: a && b ? uncommittedApart(a, b) : [],
    untracked: { onlyFirst: onlyIn(a, b), onlySecond: onlyIn(b, a) },
    packages: hasPackages ? changedValues(ours.packages, theirs.packages) : [],
    environment: ours && theirs ? changedValues(factsOf(ours), factsOf(theirs)) : [],
  }
  const names = found.packages.map(([name]) => name)
  const aboutPackages = !hasPackages
    ? ''
    : names.length === 0
      ? ' The packages are the same.'
      : ` ${plural(names.length, 'package')} ${names.length === 1 ? 'differs' : 'differ'}: ${listed(names)}.`
  return { summary: aboutCode(a, b, found) + aboutPackages, ...found }
}

/** Null if nothing that was recorded has changed. */
export function describeChange(then: GitRecord, now: GitRecord): string | null {
  const edited = uncommittedApart(then, now).map(({ path }) => path)
  const added =
    then.diff === null ? [] : now.untracked.filter((path) => !then.untracked.includes(path))
  const what =
    then.commit !== now.commit
      ? `it ran at commit ${short(then.commit)}, and the folder is now at ${short(now.commit)}`
      : edited.length + added.length > 0
        ? listed([...edited, ...added])
        : then.dirty !== now.dirty && 'its uncommitted changes differ'
  return what ? `The code has changed since this run: ${what}.` : null
}
