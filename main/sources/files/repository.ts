import { unlessUnreachable, type Host } from '../../hosts/host'

/**
 * The top of the git repository that holds the folder. A home folder under git is nobody's project.
 * `known` saves asking about the same folders for each of many runs.
 */
export async function repositoryOf(
  host: Host,
  folder: string,
  known = new Map<string, Promise<boolean>>(),
): Promise<string | null> {
  const { dirname, join } = host.paths
  const above = [folder]
  while (dirname(above.at(-1)!) !== above.at(-1)) above.push(dirname(above.at(-1)!))
  for (const path of above.filter((one) => !known.has(one)))
    known.set(path, host.stat(join(path, '.git')).then(Boolean, unlessUnreachable(false)))
  const marks = await Promise.all(above.map((path) => known.get(path)))
  const top = above.find((_, index) => marks[index])
  if (!top) return null
  return top === (await host.resolve('~').catch(unlessUnreachable(null))) ? null : top
}
