// Few commands submit, so the code for it is loaded only when it is needed.
import type { Handlers } from '@shared/contract'
import { fitLabels } from '../../model/labels'
import type { MonitorParts } from '../parts'

const submitterOf = async (parts: MonitorParts) =>
  new (await import('../jobs/submitter')).Submitter(parts)

export async function recoverSubmissions(parts: MonitorParts): Promise<void> {
  if (parts.catalog.submissions.all().length > 0) await (await submitterOf(parts)).recover()
}

export function submittingHandlers(parts: MonitorParts) {
  return {
    async 'jobs.submit'(request) {
      const { labels, warnings } = fitLabels(request)
      const submitted = await (await submitterOf(parts)).submit({ ...request, ...labels })
      parts.keepWatched()
      return { ...submitted, notes: [...warnings, submitted.notes].filter(Boolean).join('\n') }
    },
  } satisfies Partial<Handlers>
}
