import { useState, type ReactNode } from 'react'
import { ConfirmDialog } from '../ui/ConfirmDialog'

interface Props {
  verb?: string
  subject: string
  onConfirm(): Promise<unknown>
  /** Explains the consequences. */
  children: ReactNode
}

export function RemoveButton({ verb = 'Remove', subject, onConfirm, children }: Props) {
  const [isAsking, setIsAsking] = useState(false)
  return (
    <>
      <button
        className="button"
        aria-label={`${verb} ${subject}`}
        onClick={() => setIsAsking(true)}
      >
        {verb}
      </button>
      {isAsking && (
        <ConfirmDialog
          title={`${verb} ${subject}?`}
          verb={verb}
          onConfirm={onConfirm}
          onClose={() => setIsAsking(false)}
        >
          <p>{children}</p>
        </ConfirmDialog>
      )}
    </>
  )
}
