// Reads the two texts that `hosts/code/record.sh` prints. Secrets are masked on the way in.
import { filesOfDiff, type EnvironmentRecord, type GitRecord } from '@shared/code'
import { maskText } from '../../model/secrets/masking'
import { redactEnvironment } from '../../model/secrets/redaction'

/** The script prints one byte more, to show that there was more. */
export const MAX_DIFF_BYTES = 512 * 1024

const valuesOf = (lines: string[], kind: string) =>
  lines.flatMap((line) => (line.startsWith(`${kind} `) ? line.slice(kind.length + 1) : []))

const pairsOf = (lines: string[], separator: string) =>
  Object.fromEntries(
    lines.map((line) => [line.split(separator, 1)[0]!, line.slice(line.indexOf(separator) + 1)]),
  )

/** Null outside a repository. */
export function parseGit(text: string): GitRecord | null {
  const diffAt = text.search(/^diff$/m)
  const lines = (diffAt < 0 ? text : text.slice(0, diffAt)).split('\n').slice(0, -1)
  const [commit] = valuesOf(lines, 'commit')
  if (!commit || !/^[\da-f]{40,}$/.test(commit)) return null
  const printed = diffAt < 0 ? null : text.slice(diffAt + 'diff\n'.length)
  const isCut = printed !== null && Buffer.byteLength(printed) > MAX_DIFF_BYTES
  // Half a file's changes would not apply.
  const files = filesOfDiff(printed ?? '').slice(0, isCut ? -1 : undefined)
  return {
    commit,
    dirty: lines.includes('dirty'),
    diff: printed === null ? null : maskText(files.map((file) => file.text).join('')),
    isCut: isCut || lines.includes('partial'),
    untracked: valuesOf(lines, 'untracked'),
  }
}

export function parseEnvironment(text: string): EnvironmentRecord | null {
  if (text === '') return null
  const lines = text.split('\n').slice(0, -1)
  const [[path], [version]] = [valuesOf(lines, 'interpreter'), valuesOf(lines, 'version')]
  return {
    interpreter: path && version ? { path, version } : null,
    packages: pairsOf(valuesOf(lines, 'package').sort(), ' '),
    driver: valuesOf(lines, 'driver').find((one) => /^\d[\d.]+$/.test(one)) ?? null,
    variables: redactEnvironment(pairsOf(valuesOf(lines, 'variable').sort(), '=')),
  }
}
