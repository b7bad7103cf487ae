import './hosts.css'
import { useState } from 'react'
import type { Question } from '@shared/hosts'
import { request } from '../api/bridge'
import { Dialog } from '../ui/Dialog'
import { useAction } from '../ui/hooks'
import { toastError } from '../ui/Toasts'
import { useHosts } from './hosts'

function QuestionForm({ question: { id, host, kind, text, canRemember } }: { question: Question }) {
  const [answer, setAnswer] = useState('')
  const [remember, setRemember] = useState(false)
  const send = useAction(() =>
    request('hosts.answer', { question: id, text: answer, remember }).catch(toastError),
  )
  const decline = () => request('hosts.answer', { question: id, text: null }).catch(toastError)
  // What the server said first, such as its banner, ends at the last empty line.
  const [, preface, prompt] = /^(?:(.*)\n\n)?(.*)$/s.exec(text)!

  return (
    <Dialog
      title={kind === 'hostKey' ? `Is this really ${host}?` : `Log in to ${host}`}
      onClose={decline}
    >
      <form className="form" onSubmit={send.run}>
        {preface && (
          <pre
            className="server-banner"
            role="region"
            aria-label={`Message from ${host}`}
            tabIndex={0}
          >
            {preface}
          </pre>
        )}
        {kind === 'notice' ? (
          <p role="status">{prompt}</p>
        ) : kind === 'hostKey' ? (
          <>
            <pre className="question">{prompt}</pre>
            <p className="muted">
              Compare it with the fingerprint that the host's owner gave you. It is then added to
              your known_hosts.
            </p>
          </>
        ) : (
          <label className="labelled">
            <span className="question">{prompt}</span>
            <input
              className="field"
              type={kind === 'secret' ? 'password' : 'text'}
              autoComplete="off"
              data-autofocus
              value={answer}
              onChange={(event) => setAnswer(event.target.value)}
            />
          </label>
        )}
        <div className="actions">
          {canRemember && (
            <label className="row grow">
              <input
                type="checkbox"
                checked={remember}
                onChange={(event) => setRemember(event.target.checked)}
              />{' '}
              Remember in the system's keychain
            </label>
          )}
          <button type="button" className="button" onClick={decline}>
            Cancel
          </button>
          {kind !== 'notice' && (
            <button className="button primary" disabled={send.isBusy}>
              {kind === 'hostKey' ? 'Trust and connect' : 'Log in'}
            </button>
          )}
        </div>
      </form>
    </Dialog>
  )
}

/** Shows whatever a login is asking, over any screen. */
export function LoginDialog() {
  const question = useHosts().questions[0]
  return question ? <QuestionForm key={question.id} question={question} /> : null
}
