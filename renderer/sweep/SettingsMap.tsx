import { useState } from 'react'
import { formatSetting, formatValue, plural } from '@shared/display'
import type { Setting } from '@shared/model'
import type { Column, TableRow } from '@shared/run-table'
import { deviation, mean } from '@shared/statistics'
import { lookOfColumn } from '../all-runs/columns'
import { heatColor } from '../charts/heat-colors'
import { inOrder } from './setting-scale'

interface Props {
  /** The last is the metric. */
  columns: Column[]
  rows: TableRow[]
  /** From 0 for the worst to 1 for the best. */
  shareOf(value: number): number
}

const MOST_LEVELS = 8
const BINS = 4
/** Beyond this share the colours are light, and take dark text. */
const LIGHT_FROM = 0.45

/** A number with many values is cut into ranges with about as many runs each. */
function levelsOf(values: Setting[]): { label: string; has(value: Setting): boolean }[] {
  const all = [...new Set(values)].sort(inOrder)
  const distinct = all.filter((value) => typeof value === 'number')
  const alone = (level: Setting) => ({
    label: formatSetting(level),
    has: (value: Setting) => value === level,
  })
  if (distinct.length <= MOST_LEVELS) return all.map(alone)
  const ranges = Array.from({ length: BINS }, (_, at) => {
    const own = distinct.slice(
      Math.round((at * distinct.length) / BINS),
      Math.round(((at + 1) * distinct.length) / BINS),
    )
    const [from, to] = [own[0]!, own.at(-1)!]
    return {
      label: `${formatValue(from, 2)} to ${formatValue(to, 2)}`,
      has: (value: Setting) => typeof value === 'number' && value >= from && value <= to,
    }
  })
  return [...all.filter((value) => typeof value !== 'number').map(alone), ...ranges]
}

function Cell({ values, shareOf }: { values: number[]; shareOf: Props['shareOf'] }) {
  if (values.length === 0) return <td />
  const centre = mean(values)
  const share = shareOf(centre)
  const spread = values.length > 1 ? ` ± ${formatValue(deviation(values), 2)}` : ''
  return (
    <td
      style={{
        background: `rgb(${heatColor(share).join(' ')})`,
        color: share > LIGHT_FROM ? '#000' : '#fff',
      }}
      title={`${formatValue(centre)}${spread}, ${plural(values.length, 'run')}`}
    >
      {formatValue(centre)}
    </td>
  )
}

/** The metric's mean for each pair of values of two settings. It starts on the two that matter most. */
export function SettingsMap({ columns, rows, shareOf }: Props) {
  const settings = columns.slice(0, -1)
  const [wanted, setWanted] = useState<(Column | undefined)[]>([undefined, undefined])
  const [across, down] = wanted.map((column, at) =>
    settings.includes(column!) ? settings.indexOf(column!) : at,
  ) as [number, number]
  const [heads, sides] = [across, down].map((at) => levelsOf(rows.map(({ cells }) => cells[at]!)))
  const chooser = (which: number, label: string, at: number) => (
    <select
      aria-label={label}
      value={settings[at]}
      onChange={({ target }) => setWanted(wanted.with(which, target.value as Column))}
    >
      {settings.map((column) => (
        <option key={column} value={column}>
          {lookOfColumn(column).label}
        </option>
      ))}
    </select>
  )
  return (
    <section className="card settings-map" aria-label="Heat map of two settings" tabIndex={0}>
      <div className="row muted">
        Mean by {chooser(1, 'Setting of the rows', down)} ↓ and{' '}
        {chooser(0, 'Setting of the columns', across)} →
      </div>
      <table>
        <tbody>
          <tr>
            <td />
            {heads!.map(({ label }, at) => (
              <th key={at} scope="col" title={label}>
                {label}
              </th>
            ))}
          </tr>
          {sides!.map((side, row) => (
            <tr key={row}>
              <th scope="row" title={side.label}>
                {side.label}
              </th>
              {heads!.map((head, at) => (
                <Cell
                  key={at}
                  values={rows
                    .filter(({ cells }) => head.has(cells[across]!) && side.has(cells[down]!))
                    .map(({ cells }) => Number(cells.at(-1)))}
                  shareOf={shareOf}
                />
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  )
}
