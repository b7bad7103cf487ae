import type { RunDetail } from '@shared/model'
import { request } from '../api/bridge'
import { showRun } from '../add-run/add-run-store'
import { useAction } from '../ui/hooks'

/** Offers to make one run of those that were added apart and are one job. */
export function Regrouping({ run }: { run: RunDetail }) {
  const regroup = useAction(async () => {
    const { run: id } = await request('runs.regroup', { run: run.id })
    await showRun({ ...run, id })
  })
  if (!run.regrouping) return null
  const names = new Intl.ListFormat('en-GB').format(run.regrouping.runs.map(({ name }) => name))
  return (
    <section className="card notice" aria-label="One job">
      <div className="row">
        <span className="grow clip name" title={names}>
          {regroup.error ?? `This run is the same job as ${names}.`}
        </span>
        <button className="link-button" disabled={regroup.isBusy} onClick={() => regroup.run()}>
          Make them one run
        </button>
      </div>
    </section>
  )
}
