import { create } from 'zustand'
import { messageOf } from '@shared/errors'
import { IconButton } from './Icon'
import { singleClick } from './single-click'

interface Toast {
  text: string
  action?: { label: string; run(): void }
}

const SHOWN_MS = 12_000
const useToasts = create<{ toasts: Toast[] }>(() => ({ toasts: [] }))

const dismiss = (gone: Toast) =>
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((one) => one !== gone) }))

function act(chosen: Toast): void {
  dismiss(chosen)
  chosen.action?.run()
}

/** Only the newest toast keeps its action, so that it is clear what the action is about. */
export function toast(text: string, action?: Toast['action']): void {
  const fresh = { text, action }
  useToasts.setState(({ toasts }) => ({
    toasts: [...toasts.filter((one) => one.text !== text && !one.action).slice(-3), fresh],
  }))
  setTimeout(() => dismiss(fresh), SHOWN_MS)
}

export const toastError = (error: unknown): void => toast(messageOf(error))

export function Toasts() {
  const { toasts } = useToasts()
  return (
    <div className="toasts" role="status">
      {toasts.map((one) => (
        <div key={one.text} className="card row">
          <span className="grow">{one.text}</span>
          {one.action && (
            <button className="link-button" onClick={singleClick(() => act(one))}>
              {one.action.label}
            </button>
          )}
          <IconButton icon="close" label="Dismiss" onClick={() => dismiss(one)} />
        </div>
      ))}
    </div>
  )
}
