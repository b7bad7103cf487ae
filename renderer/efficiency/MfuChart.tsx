import { useCallback, useMemo } from 'react'
import type { Efficiency } from '@shared/efficiency'
import type { Axis, RunDetail } from '@shared/model'
import { Chart } from '../charts/Chart'
import type { ChartLink } from '../charts/chart-link'
import type { DrawnLine } from '../charts/lines'

interface Props {
  run: RunDetail
  curve: NonNullable<Efficiency['mfuCurve']>
  axis: Axis
  link: ChartLink
}

/** MFU step by step, made from the run's own speed, beside the MFU that its trainer prints. */
export function MfuChart({
  run: { id, headline },
  curve: { key, factor, isInverse },
  axis,
  link,
}: Props) {
  const printed = headline.find(({ role }) => role === 'mfu')
  const printedKey = printed?.key
  const printedFactor = printed?.unit === '%' || (printed?.max ?? 0) > 1 ? 1 : 100
  const lines = useMemo(
    () => [
      { run: id, key, label: 'Stepwatch', color: 0, unit: '%', factor: isInverse ? 1 : factor },
      ...(printedKey
        ? [
            {
              run: id,
              key: printedKey,
              label: "trainer's own",
              color: 1,
              unit: '%',
              factor: printedFactor,
            },
          ]
        : []),
    ],
    [id, key, factor, isInverse, printedKey, printedFactor],
  )
  const invert = useCallback(
    ([own, ...others]: DrawnLine[]) => {
      const inverse = (values: number[]) => values.map((value) => (value > 0 ? factor / value : 0))
      const traces = own!.traces.map((trace) => ({
        ...trace,
        y: inverse(trace.y),
        means: { ...trace.means, y: inverse(trace.means.y) },
      }))
      return [{ ...own!, traces }, ...others]
    },
    [factor],
  )
  return (
    <Chart
      title="MFU"
      lines={lines}
      axis={axis}
      link={link}
      derive={isInverse ? invert : undefined}
    />
  )
}
