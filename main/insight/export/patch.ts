// A run's uncommitted changes, as `git apply` takes them. It passes over the lines before the first file.
import { UsageError } from '@shared/errors'
import { earlierLaunchesOf } from '../earlier-launches'
import type { RunView } from '../run-view'

const oneLine = (text: string) => text.replace(/[\r\n]+/g, ' ')

export function patchOf(name: string, view: RunView): string {
  const git = view.code()?.git
  if (!git)
    throw new UsageError(
      `No code was recorded for ${name}: Stepwatch did not start it in a git repository.`,
    )
  if (git.diff === null)
    throw new UsageError(
      `${name} was started without a record of its changes. Its commit is ${git.commit}.`,
    )
  const notes = [
    `The changes of ${oneLine(name)} against commit ${git.commit}.`,
    earlierLaunchesOf(view).some(({ hasOtherCode }) => hasOtherCode) &&
      'They are those of its last attempt. An earlier one ran other code: split it off to get that.',
    git.diff === '' && !git.isCut && 'There were none.',
    git.isCut &&
      'Some changed files are missing: notebooks, files of secrets, or those beyond the limit.',
    /^[-+ ].*\*{6}/m.test(git.diff) &&
      'Secrets are masked with stars. Put them back before you apply it.',
    ...git.untracked.map((path) => `Untracked, and not included: ${oneLine(path)}`),
  ]
  return notes.flatMap((note) => (note ? `# ${note}\n` : [])).join('') + git.diff
}
