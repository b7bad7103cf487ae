import { useEffect, useRef, useState } from 'react'
import type { Payload } from '@shared/contract'
import { useAction } from '../ui/hooks'
import { downloadExport } from './download'

/** A dialog's export, with its progress. Closing the dialog stops it. */
export function useDownload(wanted: Payload<'exports.start'>, onDone: () => void) {
  const [share, setShare] = useState(0)
  const job = useRef<AbortController>(null)
  useEffect(() => () => job.current?.abort(), [])
  const action = useAction(async () => {
    job.current = new AbortController()
    setShare(0)
    if (await downloadExport(wanted, setShare, job.current.signal)) onDone()
  })
  return { ...action, share }
}
