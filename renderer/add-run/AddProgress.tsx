import { useEffect, useState } from 'react'
import { formatPercent, plural } from '@shared/display'
import { bridge, request } from '../api/bridge'
import { toastError } from '../ui/Toasts'

/** What a slow search or unpacking has done so far. Null until one says so. */
export function useAddProgress(isAdding: boolean): string | null {
  const [progress, setProgress] = useState<string | null>(null)
  useEffect(() => {
    if (!isAdding) return undefined
    const unsubscribe = bridge.subscribe((event) => {
      if (event.type === 'unpacking') setProgress(`Unpacking: ${formatPercent(event.share)}`)
      if (event.type === 'scanning')
        setProgress(`${plural(event.runs, 'run')} in ${plural(event.folders, 'folder')} so far`)
    })
    return () => {
      unsubscribe()
      setProgress(null)
    }
  }, [isAdding])
  return progress
}

export function AddProgress({ progress }: { progress: string }) {
  return (
    <>
      <span className="muted grow">{progress}</span>
      <button
        type="button"
        className="button"
        onClick={() => request('runs.stopSearching', {}).catch(toastError)}
      >
        Stop
      </button>
    </>
  )
}
