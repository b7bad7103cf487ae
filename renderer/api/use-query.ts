import { useEffect, useRef, useState } from 'react'
import type { Payload, Replies, RequestName } from '@shared/contract'
import { messageOf } from '@shared/errors'
import { request } from './bridge'

interface QueryResult<Name extends RequestName> {
  /** The latest reply, which stays while the next is on its way. */
  data: Replies[Name] | undefined
  /** The payload that `data` answers. */
  asked: Payload<Name> | undefined
  error: string | null
}

/**
 * Asks again whenever the payload or `version` changes, one request at a time: changes that come
 * meanwhile are folded into one more. A null payload pauses it.
 */
export function useQuery<Name extends RequestName>(
  name: Name,
  payload: Payload<Name> | null,
  version: unknown = 0,
): QueryResult<Name> {
  const [answer, setAnswer] = useState<QueryResult<Name>>({
    data: undefined,
    asked: undefined,
    error: null,
  })
  const queue = useRef<{ next: string | null; isBusy: boolean }>({ next: null, isBusy: false })
  const wanted = payload && JSON.stringify(payload)

  useEffect(() => {
    const state = queue.current
    async function work() {
      state.isBusy = true
      while (state.next !== null) {
        const asked: Payload<Name> = JSON.parse(state.next)
        state.next = null
        try {
          setAnswer({ data: await request(name, asked), asked, error: null })
        } catch (error) {
          setAnswer((last) => ({ ...last, error: messageOf(error) }))
        }
      }
      state.isBusy = false
    }
    state.next = wanted
    if (!state.isBusy) void work()
    return () => void (state.next = null)
  }, [name, wanted, version])

  return answer
}
