// How each column of the table is headed, sized and written.
import {
  formatAgo,
  formatDuration,
  formatPercent,
  formatSetting,
  formatValue,
  ROLE_WORDS,
} from '@shared/display'
import type { Role, Setting, Value } from '@shared/model'
import { splitColumn, type Column, type RunField } from '@shared/run-table'

interface ColumnStyle {
  label: string
  width: number
  isNumeric?: boolean
  format?(cell: Setting, now: number): string
}

const FIELDS: Record<RunField, ColumnStyle> = {
  name: { label: 'Name', width: 230 },
  state: { label: 'State', width: 104 },
  cause: { label: 'Cause', width: 164, format: (cell) => String(cell ?? '') },
  host: { label: 'Host', width: 90 },
  project: { label: 'Project', width: 130 },
  started: { label: 'Started', width: 100, format: (cell, now) => formatAgo(cell as number, now) },
  duration: {
    label: 'Duration',
    width: 88,
    isNumeric: true,
    format: (cell) => formatDuration(cell as number),
  },
  progress: {
    label: 'Progress',
    width: 88,
    isNumeric: true,
    format: (cell) => formatPercent(cell as number),
  },
  tags: { label: 'Tags', width: 140, format: (cell) => String(cell ?? '') },
  folder: { label: 'Folder', width: 260 },
}

/** 124M and 7.42e-4, where 124,000,000 or the exponent of 7.421117e-4 would be cut off. */
const formatInCell = (cell: Setting) =>
  typeof cell === 'number' && (Math.abs(cell) >= 1e6 || formatSetting(cell).length > 8)
    ? formatValue(cell)
    : formatSetting(cell)

export const metricLabel = (metric: string): string =>
  Object.hasOwn(ROLE_WORDS, metric) ? ROLE_WORDS[metric as Role] : metric

export function lookOfColumn(column: Column): Required<ColumnStyle> {
  const [kind, name] = splitColumn(column)
  if (kind === 'field')
    return { isNumeric: false, format: formatSetting, ...FIELDS[name as RunField] }
  const plain = kind === 'last' || kind === 'best' ? metricLabel(name) : name
  const label = kind === 'best' ? `Best ${plain === name ? name : plain.toLowerCase()}` : plain
  return {
    label,
    width: Math.max(84, Math.min(190, 38 + label.length * 6.6)),
    isNumeric: true,
    format: kind === 'setting' ? formatInCell : (cell) => formatValue(cell as Value | null),
  }
}
