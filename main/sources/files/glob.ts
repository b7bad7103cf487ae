import picomatch from 'picomatch'
import { formatCount } from '@shared/display'
import { UsageError } from '@shared/errors'
import { HostUnreachable, type Host } from '../../hosts/host'

const MAX_MATCHES = 100_000
const WILDCARD = /[*?[{]/

export const isGlob = (path: string): boolean => WILDCARD.test(path)

/** The pattern with its fixed start made absolute, so that it means the same from any folder. */
export async function absoluteGlob(host: Host, pattern: string): Promise<string> {
  const start = /^.*[\\/]/s.exec(pattern.slice(0, pattern.search(WILDCARD)))?.[0] ?? ''
  return host.paths.join(await host.resolve(start || '.'), pattern.slice(start.length))
}

/** The paths that match an absolute pattern. A wildcard stands within one name, as in a shell. */
export async function expandGlob(host: Host, pattern: string): Promise<string[]> {
  const { root } = host.paths.parse(pattern)
  let paths = [root]
  for (const part of pattern.slice(root.length).split(host.paths.sep).filter(Boolean)) {
    const isMatch = picomatch(part, { noextglob: true, nonegate: true })
    const namesIn = async (folder: string) => {
      if (!isGlob(part)) return [part]
      const entries = await host
        .list(folder)
        .catch((error: unknown) => (error instanceof HostUnreachable ? Promise.reject(error) : []))
      return entries
        .map(({ name }) => name)
        .filter((name) => name === part || isMatch(name))
        .sort()
    }
    const found = await Promise.all(
      paths.map(async (folder) =>
        (await namesIn(folder)).map((name) => host.paths.join(folder, name)),
      ),
    )
    paths = found.flat()
    if (paths.length > MAX_MATCHES)
      throw new UsageError(
        `"${part}" in ${pattern} matches more than ${formatCount(MAX_MATCHES)} paths. Narrow the pattern.`,
      )
  }
  const infos = await Promise.all(paths.map((path) => host.stat(path)))
  return paths.filter((_, index) => infos[index] !== null)
}
