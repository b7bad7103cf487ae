import './code.css'
import { filesOfDiff, type GitRecord } from '@shared/code'
import { plural } from '@shared/display'
import type { RunDetail } from '@shared/model'
import { useRequest } from '../api/queries'
import { downloadExport } from '../export/download'
import { Pairs } from '../run/Pairs'
import { toastError } from '../ui/Toasts'
import { Diff } from './Diff'

function describeChanges({ dirty, diff, isCut }: GitRecord, files: number): string {
  if (!dirty) return 'with no uncommitted changes'
  if (diff === null) return 'with uncommitted changes, which were not recorded'
  const missing = isCut
    ? '. Not recorded: notebooks, files of secrets, and what went past the limit'
    : ''
  return `with uncommitted changes${files > 0 ? ` in ${plural(files, 'file')}` : ''}${missing}`
}

function Changes({ run, git }: { run: string; git: GitRecord }) {
  const files = filesOfDiff(git.diff ?? '')
  const save = () =>
    downloadExport({ runs: [run], format: 'patch' }, () => {}, new AbortController().signal).catch(
      toastError,
    )
  return (
    <section className="card code-card" aria-label="Code">
      <div className="row">
        <p className="grow">
          Commit <code>{git.commit.slice(0, 12)}</code>, {describeChanges(git, files.length)}.
        </p>
        {files.length > 0 && (
          <button className="button" onClick={save}>
            Save as patch
          </button>
        )}
      </div>
      {files.map(({ path, text }) => (
        <Diff key={path} title={path} text={text} />
      ))}
      {git.untracked.length > 0 && (
        <p className="muted name">
          Untracked, so only their names are kept: {git.untracked.join(', ')}
        </p>
      )}
    </section>
  )
}

export function CodeTab({ run }: { run: RunDetail }) {
  const code = useRequest('runs.code', { run: run.id }, { runs: [run.id], minAgeMs: 5000 }).data
  if (!code) return null
  const { git, environment } = code
  const { interpreter, driver, variables = {}, packages = {} } = environment ?? {}
  return (
    <div className="config-tab">
      {git ? (
        <Changes run={run.id} git={git} />
      ) : (
        <p className="card notice muted">
          It was not started in a git repository, so its code is not recorded.
        </p>
      )}
      <div className="config-columns">
        <div>
          <Pairs
            title="Environment"
            pairs={[
              ['Python', interpreter?.version],
              ['Interpreter', interpreter?.path],
              ['NVIDIA driver', driver],
              ...Object.entries(variables),
            ]}
          />
        </div>
        <div>
          <Pairs title="Packages" pairs={Object.entries(packages)} />
        </div>
      </div>
    </div>
  )
}
