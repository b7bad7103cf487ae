// The requests that hold a run's recorded code against a repository as it is now.
import type { Handlers } from '@shared/contract'
import type { RunRecord } from '../../model/run'
import { sourceType } from '../../sources/registry'
import type { MonitorParts } from '../parts'
import { withView } from '../runs/stored-run'

const GIT_TIMEOUT_MS = 10_000
const COMMIT = /^[\da-f]{40,}$/

export function codeHandlers({ catalog, hosts }: MonitorParts) {
  const launchOf = (run: string) =>
    withView(catalog, run, (view) => ({
      record: view.stored.record,
      cwd: view.launch()?.cwd,
      code: view.code(),
    }))

  /** Null if the run's folder cannot be asked, as for a run from a bundle. */
  async function askGit(
    { record, cwd }: { record: RunRecord; cwd?: string },
    action: string,
    words: string[],
  ) {
    const { host, kind } = record.locator
    if (!cwd || sourceType(kind).files !== 'host') return null
    const { CODE_FUNCTIONS } = await import('../../hosts/code/scripts')
    const script = `${CODE_FUNCTIONS}\ncd "$1" && shift && ${action} "$@"`
    const program = {
      name: 'sh',
      words: ['-c', script, 'sh', cwd, ...words],
      env: {},
      unsetPrefixes: ['GIT_'],
      timeoutMs: GIT_TIMEOUT_MS,
    }
    const result = await hosts
      .get(host)
      .execute(program)
      .catch(() => null)
    return result?.status === 0 ? result.stdout : null
  }

  return {
    async 'runs.compareCode'({ first, second }) {
      const [{ compareCode }, { diffBytes }, { maskText }] = await Promise.all([
        import('../../insight/compare/code'),
        import('../../hosts/code/scripts'),
        import('../../model/secrets/masking'),
      ])
      const [a, b] = [launchOf(first), launchOf(second)]
      const commits = [a, b]
        .flatMap(({ code }) => code?.git?.commit ?? [])
        .filter((one) => COMMIT.test(one))
      const ask = (launch: typeof a) =>
        hosts.isOnline(launch.record.locator.host)
          ? askGit(launch, 'sw_diff_commits', [String(diffBytes(true)), ...commits])
          : null
      const between = new Set(commits).size === 2 ? ((await ask(b)) ?? (await ask(a))) : null
      return compareCode(a.code, b.code, between && maskText(between))
    },

    async 'runs.codeChange'({ run }) {
      const [{ describeChange }, { diffBytes }, { parseGit }] = await Promise.all([
        import('../../insight/compare/code'),
        import('../../hosts/code/scripts'),
        import('../../formats/code/code-record'),
      ])
      const launch = launchOf(run)
      const commit = launch.record.observation.launch?.git
      const then =
        launch.code?.git ?? (commit && { ...commit, diff: null, isCut: false, untracked: [] })
      const now =
        then && parseGit((await askGit(launch, 'sw_record_git', [String(diffBytes(true))])) ?? '')
      return now ? describeChange(then, now) : null
    },
  } satisfies Partial<Handlers>
}
