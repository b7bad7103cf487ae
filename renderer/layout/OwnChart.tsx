import { useMemo, type ReactNode } from 'react'
import { byName } from '@shared/by-name'
import type { ChartSpec } from '@shared/layout'
import { faultOfPattern, keysOfChart } from '@shared/metric-patterns'
import type { SeriesSummary } from '@shared/model'
import { LEAST_MEMBERS, memberNames } from '@shared/families'
import { FamilyChart } from '../charts/FamilyChart'
import { isSteady } from '../charts/steady'
import { titleOf, useOwnLook, type SharedAxis } from './own-look'

interface Props {
  spec: ChartSpec
  run: string
  series: SeriesSummary[]
  shared: SharedAxis
  tools?: ReactNode
  className?: string
}

/** One of the project's charts, for one run. */
export function OwnChart({ spec, run, series, shared, ...rest }: Props) {
  const { lines, members } = useMemo(() => {
    const byKey = new Map(series.map((one) => [one.key, one]))
    const keys = keysOfChart(spec, series)
    // What one pattern has found is a family. What was named one by one is not.
    const isFamily = keys.length >= LEAST_MEMBERS && spec.metrics.length < keys.length / 2
    const labels = isFamily ? memberNames(keys.sort(byName)) : keys
    return {
      lines: keys.map((key, color) => ({
        run,
        key,
        color,
        label: labels[color]!,
        unit: byKey.get(key)?.unit ?? null,
      })),
      members: isFamily ? keys.flatMap((key) => byKey.get(key) ?? []) : [],
    }
  }, [spec, run, series])
  const fault = useMemo(() => spec.metrics.map(faultOfPattern).find(Boolean), [spec])
  const steadyKeys = useMemo(() => new Set(series.filter(isSteady).map(({ key }) => key)), [series])
  const look = useOwnLook(
    spec,
    shared,
    lines.every(({ key }) => steadyKeys.has(key)),
  )
  return (
    <FamilyChart
      {...rest}
      {...look}
      title={titleOf(spec)}
      lines={lines}
      series={members}
      view={spec.view}
      emptyText={fault ?? 'This run has no points for it.'}
    />
  )
}
