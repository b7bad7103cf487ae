import { useState } from 'react'
import type { RunDetail } from '@shared/model'
import { Chart } from '../charts/Chart'
import { createChartLink } from '../charts/chart-link'
import { planSystemCharts } from './system-plan'

export function SystemCharts({ run }: { run: Pick<RunDetail, 'id' | 'system'> }) {
  const [link] = useState(createChartLink)
  return (
    <div className="system-charts">
      {planSystemCharts(run.id, run.system).map(({ title, lines }) => (
        <Chart key={title} title={title} lines={lines} axis="time" link={link} isPlain />
      ))}
    </div>
  )
}
