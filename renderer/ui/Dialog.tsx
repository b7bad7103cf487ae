import { useEffect, useRef, useState, type ReactNode, type SyntheticEvent } from 'react'
import { IconButton } from './Icon'

interface Props {
  title: string
  onClose(): void
  isWide?: boolean
  /** Closing then asks first. */
  hasUnsaved?: boolean
  children: ReactNode
}

/** A modal dialog. The element marked `data-autofocus` gets the focus. */
export function Dialog({ title, onClose, isWide, hasUnsaved, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null)
  const [isAsking, setIsAsking] = useState(false)
  useEffect(() => {
    dialog.current!.showModal()
    dialog.current!.querySelector<HTMLElement>('[data-autofocus]')?.focus()
  }, [])

  function askToClose(event: SyntheticEvent) {
    if (!hasUnsaved) return dialog.current!.close()
    event.preventDefault()
    setIsAsking(true)
  }

  return (
    <dialog
      ref={dialog}
      className={isWide ? 'wide' : undefined}
      aria-label={title}
      // Escape is handled here too, since a browser lets a page prevent only the first `cancel`.
      onKeyDown={(event) => event.key === 'Escape' && hasUnsaved && askToClose(event)}
      onCancel={(event) => hasUnsaved && askToClose(event)}
      onClose={(event) => event.target === dialog.current && onClose()}
    >
      <div className="dialog-body">
        <div className="row">
          <h2 className="grow clip name">{title}</h2>
          <IconButton icon="close" label="Close" onClick={askToClose} />
        </div>
        {isAsking && hasUnsaved && (
          <div className="row unsaved" role="alert">
            <span className="grow">Your changes are not saved.</span>
            <button className="button" onClick={() => dialog.current!.close()}>
              Discard them
            </button>
            <button className="button" onClick={() => setIsAsking(false)}>
              Keep editing
            </button>
          </div>
        )}
        {children}
      </div>
    </dialog>
  )
}
