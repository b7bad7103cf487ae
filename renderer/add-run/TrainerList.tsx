import { request } from '../api/bridge'
import { useRequest } from '../api/queries'
import { toastError } from '../ui/Toasts'
import { addSources } from './add-run-store'

function Output({ text, label, follow }: { text: string; label: string; follow(): Promise<void> }) {
  return (
    <div className="row">
      <span className="grow clip name muted" title={text}>
        {text}
      </span>
      <button
        className="link-button"
        aria-label={`Follow ${label}`}
        onClick={() => follow().catch(toastError)}
      >
        Follow
      </button>
    </div>
  )
}

/** The user's training processes on a host, each with the files or the tmux pane that it writes to. */
export function TrainerList({ host }: { host: string }) {
  const { data: trainers, error } = useRequest('hosts.findTrainers', { host })
  const followPane = async (pane: string) =>
    addSources([(await request('hosts.followPane', { host, pane })).path], host)

  return (
    <div className="card trainer-list">
      {trainers?.map(({ pid, command, files, pane }) => (
        <div key={pid} className="trainer">
          <code className="clip" title={command}>
            {command}
          </code>
          {files.map((file) => (
            <Output key={file} text={file} label={file} follow={() => addSources([file], host)} />
          ))}
          {pane && (
            <Output
              text={`tmux pane ${pane.name}`}
              label={`the pane ${pane.name}`}
              follow={() => followPane(pane.id)}
            />
          )}
          {files.length === 0 && !pane && (
            <span className="muted">It has no log open, and is not in tmux.</span>
          )}
        </div>
      ))}
      {!trainers?.length && (
        <p className="muted">
          {error ?? (trainers ? `No training process of yours is running on ${host}.` : 'Looking…')}
        </p>
      )}
    </div>
  )
}
