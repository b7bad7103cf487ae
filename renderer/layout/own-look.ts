import { useMemo } from 'react'
import type { ChartSpec } from '@shared/layout'
import { axisOfChart, rangeOfChart } from '@shared/metric-patterns'
import type { Axis } from '@shared/model'
import type { ChartProps } from '../charts/Chart'
import { createChartLink } from '../charts/chart-link'

export type SharedAxis = Pick<
  ChartProps,
  'link' | 'extent' | 'checkpoints' | 'marks' | 'onPick'
> & { axis: Axis }

/** A chart with an axis or a range of its own is zoomed alone, and has none of the marks of the screen's axis. */
export function useOwnLook(spec: ChartSpec, shared: SharedAxis, isSteady: boolean) {
  const axis = axisOfChart(spec, shared.axis)
  const xRange = rangeOfChart(spec)
  const identity = JSON.stringify([axis, xRange])
  const { link } = useMemo(() => ({ identity, link: createChartLink() }), [identity])
  const look = {
    xRange,
    yRange: spec.yRange,
    isLogScale: spec.isLogY,
    smoothing: spec.smoothing ?? (isSteady ? 0 : undefined),
  }
  if (axis !== shared.axis) return { axis, link, look, marks: shared.marks && [] }
  return { ...shared, link: xRange ? link : shared.link, look }
}

export const titleOf = ({ title, metrics }: ChartSpec): string => title || metrics.join(', ')
