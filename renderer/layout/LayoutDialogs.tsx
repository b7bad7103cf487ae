import { useRequest } from '../api/queries'
import { ChartEditor } from './ChartEditor'
import { useLayout, useLayoutDialog, type LayoutOwner } from './layout'
import { LayoutDialog } from './LayoutDialog'

const close = () => useLayoutDialog.setState({ owner: null })

function Opened({ owner }: { owner: LayoutOwner }) {
  const chart = useLayoutDialog((state) => state.chart)
  const layout = useLayout(owner.project)
  const [run] = useRequest('runs.overviews', { runs: [owner.run] }).data ?? []
  if (!layout || !run) return null
  return chart ? (
    <ChartEditor project={owner.project} layout={layout} run={run} opened={chart} onClose={close} />
  ) : (
    <LayoutDialog owner={owner} layout={layout} onClose={close} />
  )
}

export function LayoutDialogs() {
  const owner = useLayoutDialog((state) => state.owner)
  return owner && <Opened owner={owner} />
}
