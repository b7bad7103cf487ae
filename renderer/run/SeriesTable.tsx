import { formatCount, formatValue, formatWithUnit, ROLE_WORDS } from '@shared/display'
import { ROLES, type Role, type SeriesSummary } from '@shared/model'
import { CLUTTER_WORDS } from '@shared/reading'
import { request } from '../api/bridge'
import { toastError } from '../ui/Toasts'

/** Series with their numbers, where the user corrects a role or hides one. */
export function SeriesTable({ runId, series }: { runId: string; series: SeriesSummary[] }) {
  const adjust = (key: string, change: { role?: Role; hidden?: boolean }) =>
    request('series.adjust', { run: runId, key, ...change }).catch(toastError)
  return (
    <table className="series-table">
      <thead>
        <tr>
          {['Series', 'Points', 'Last', 'Lowest', 'Highest', 'Role', 'Shown'].map((heading) => (
            <th key={heading}>{heading}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {series.map(({ key, count, last, unit, min, max, role, hidden, hiddenAs, formula }) => (
          <tr key={key} className={hidden ? 'muted' : undefined}>
            <td className="name">{formula ? `${key} = ${formula}` : key}</td>
            <td>{formatCount(count)}</td>
            <td>{formatWithUnit(last, unit)}</td>
            <td>{formatValue(min)}</td>
            <td>{formatValue(max)}</td>
            <td>
              <select
                aria-label={`Role of ${key}`}
                value={role}
                disabled={!!formula}
                onChange={(event) => adjust(key, { role: event.target.value as Role })}
              >
                {ROLES.map((one) => (
                  <option key={one} value={one}>
                    {ROLE_WORDS[one]}
                  </option>
                ))}
              </select>
            </td>
            <td>
              {hiddenAs && <span>{CLUTTER_WORDS[hiddenAs]} </span>}
              <input
                type="checkbox"
                aria-label={`Show ${key}`}
                checked={!hidden}
                disabled={!!formula}
                onChange={() => adjust(key, { hidden: !hidden })}
              />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  )
}
