// The code and the environment that a run was launched with.

export interface GitRecord {
  commit: string
  /** Tracked files differ from the commit. */
  dirty: boolean
  /** Against the commit, with secrets masked. Null if recording was switched off. */
  diff: string | null
  /** The diff was too long, and files are missing from it. */
  isCut: boolean
  /** Source files that git does not track. Only their names are kept. */
  untracked: string[]
}

export interface EnvironmentRecord {
  interpreter: { path: string; version: string } | null
  packages: Record<string, string>
  /** The version of NVIDIA's driver. */
  driver: string | null
  variables: Record<string, string>
}

export interface CodeRecord {
  git: GitRecord | null
  environment: EnvironmentRecord | null
}

/** One file's part of a diff. */
export interface FileDiff {
  path: string
  text: string
}

/** A name with its value in each of two runs; null where a run lacks it. */
export type ChangedValue = [name: string, first: string | null, second: string | null]

export interface CodeComparison {
  /** One or two sentences. They claim no more than was recorded. */
  summary: string
  commits: [string | null, string | null]
  /** From the first commit to the second. Null if they are the same, or no repository has both. */
  files: FileDiff[] | null
  /** Each run's uncommitted changes to the files in which those differ. */
  uncommitted: { path: string; first: string | null; second: string | null }[]
  untracked: { onlyFirst: string[]; onlySecond: string[] }
  packages: ChangedValue[]
  /** The interpreter, the driver and the variables. */
  environment: ChangedValue[]
}

export function filesOfDiff(diff: string): FileDiff[] {
  return diff
    .split(/^(?=diff --git )/m)
    .filter(Boolean)
    .map((text) => ({ path: /^diff --git .* "?b\/(.*?)"?$/m.exec(text)?.[1] ?? '', text }))
}
