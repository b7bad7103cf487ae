// The keys of a run in MLflow's file store. Each is a file, and a slash in it makes a subfolder.
import { formatCount } from '@shared/display'
import { MAX_SERIES } from '../../formats/limits'
import { unlessUnreachable, type Files } from '../../hosts/host'
import { roleOf, splitOf } from '../../model/roles'

const MAX_DEPTH = 8

/** Those with a role, and then the shortest: what is logged by the thousand has long names. */
function mostTelling(keys: string[]): string[] {
  return keys
    .map((key) => ({ key, isOther: Number(roleOf(key, splitOf(key)) === 'other') }))
    .sort((a, b) => a.isOther - b.isOther || a.key.length - b.key.length)
    .slice(0, MAX_SERIES)
    .map(({ key }) => key)
    .sort()
}

/** In alphabetical order. `problems` tell the user of those that are left out. */
export async function keysIn(
  host: Files,
  runFolder: string,
  kind: 'metrics' | 'params' | 'tags',
): Promise<{ keys: string[]; problems: string[] }> {
  const keys: string[] = []
  let isTooDeep = false
  async function collect(names: string[]): Promise<void> {
    const folder = host.paths.join(runFolder, kind, ...names)
    const inner: Promise<void>[] = []
    for (const { name, isFolder } of await host.list(folder).catch(unlessUnreachable([]))) {
      if (name === '.DS_Store' || name.startsWith('._')) continue
      if (!isFolder) keys.push([...names, name].join('/'))
      else if (names.length === MAX_DEPTH) isTooDeep = true
      else inner.push(collect([...names, name]))
    }
    await Promise.all(inner)
  }
  await collect([])
  keys.sort()

  const problems = isTooDeep
    ? [`Its ${kind} with more than ${MAX_DEPTH} slashes in their names are not read.`]
    : []
  if (keys.length <= MAX_SERIES) return { keys, problems }
  const tooMany = `Only ${formatCount(MAX_SERIES)} of its ${formatCount(keys.length)} ${kind} are read. Well-known and short names come first.`
  return { keys: mostTelling(keys), problems: [tooMany, ...problems] }
}
