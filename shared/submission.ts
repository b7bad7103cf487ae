// A batch script that Stepwatch handed to a scheduler. Secrets in it are redacted.

export interface Submission {
  /** As typed: on the scheduler's host, and relative to `cwd`. */
  script: string
  scriptArguments: string[]
  /** For `sbatch`. */
  options: string[]
  cwd: string
}
