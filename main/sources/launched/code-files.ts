// Reads what the wrapper recorded of the code and the environment.
import type { CodeRecord } from '@shared/code'
import { parseEnvironment, parseGit } from '../../formats/code/code-record'
import { readSmallFile, type Host } from '../../hosts/host'
import { RUN_FILES } from '../../hosts/run-folder'

const MAX_BYTES = 2 * 1024 ** 2
/** Both are written in the run's first moments, unless its Python starts late. */
const EARLY_MS = 120_000

export class CodeFiles {
  record: CodeRecord | undefined
  private version: string | null = null

  constructor(
    private readonly host: Host,
    private readonly folder: string,
  ) {}

  /** Returns whether the record has changed. */
  async update(ageMs: number, hasEnded: boolean): Promise<boolean> {
    if (this.version !== null && ageMs > EARLY_MS && !hasEnded) return false
    const { host } = this
    const paths = [RUN_FILES.code, RUN_FILES.environment].map((name) =>
      host.paths.join(this.folder, name),
    )
    const infos = await Promise.all(paths.map((path) => host.stat(path)))
    const version = infos.map((info) => info && `${info.size} ${info.modifiedAt}`).join()
    if (version === this.version) return false
    const [git, environment] = await Promise.all(
      paths.map((path, at) => infos[at] && readSmallFile(host, path, 0, MAX_BYTES)),
    )
    this.version = version
    if (!git && !environment) return false
    this.record = { git: parseGit(git ?? ''), environment: parseEnvironment(environment ?? '') }
    return true
  }
}
