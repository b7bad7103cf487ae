import { useQuery } from '@tanstack/react-query'
import type { Replies } from '@shared/contract'
import { LOCAL } from '@shared/model'
import { request } from '../api/bridge'
import { invalidate, queryClient, useRequest } from '../api/queries'

const NO_HOSTS: Replies['hosts.list'] = { hosts: [], aliases: [], questions: [] }

export const useHosts = () => useRequest('hosts.list', {}).data ?? NO_HOSTS

/** A measurement waits for the hosts, so its own reply may be out of date by then. */
async function measure(): Promise<null> {
  await request('hosts.list', { measures: true })
  await invalidate('hosts.list')
  return null
}

/** Measures the load of the connected hosts, after `firstMs` and then every `everyMs`. */
export function useHostMeasurements({
  firstMs = 0,
  everyMs,
}: {
  firstMs?: number
  everyMs: number
}) {
  useQuery(
    {
      queryKey: ['host measurements', everyMs],
      queryFn: measure,
      initialData: null,
      refetchOnMount: firstMs === 0,
      refetchInterval: (query) => (query.isFetched() ? everyMs : firstMs),
    },
    queryClient,
  )
}

export const hostLabel = (name: string): string => (name === LOCAL ? 'This machine' : name)
