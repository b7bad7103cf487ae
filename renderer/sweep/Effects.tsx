import { formatSetting, formatValue } from '@shared/display'
import type { SettingEffect, Sweep } from '@shared/sweep'

const STANDING_WORDS: Record<SettingEffect['standing'], string> = {
  matters: '',
  withinNoise: 'within the noise',
  confounded: 'confounded',
  unclear: 'cannot be told',
}

function Bar({ share, className }: { share: number; className: string }) {
  return (
    <td className="effect-bar">
      <div className={className} style={{ width: `${Math.max(0.5, 100 * share || 0)}%` }} />
    </td>
  )
}

/** The settings by how far they move the metric, above the noise that they are set against. */
export function Effects({ sweep: { effects, noise } }: { sweep: Sweep }) {
  if (!noise) return null
  const largest = Math.max(noise.deviation, ...effects.map(({ effect }) => effect))
  return (
    <section className="card effects" aria-label="Effects" tabIndex={0}>
      <table>
        <tbody>
          {effects.map(({ settings, standing, effect, best, edge }) => (
            <tr key={settings[0]} className={standing === 'withinNoise' ? 'muted' : undefined}>
              <th scope="row" className="name" title={settings.join(', ')}>
                {settings.join(', ')}
              </th>
              <Bar share={effect / largest} className={standing} />
              <td>{formatValue(effect, 3)}</td>
              <td className="muted">
                {STANDING_WORDS[standing] ||
                  (best !== null && `best at ${formatSetting(best)}${edge ? ', the edge' : ''}`)}
              </td>
            </tr>
          ))}
          <tr className="muted noise">
            <th scope="row">Noise</th>
            <Bar share={noise.deviation / largest} className="withinNoise" />
            <td>{formatValue(noise.deviation, 3)}</td>
            <td>{noise.isOfSeeds ? 'sd between seeds' : 'sd of the rest'}</td>
          </tr>
        </tbody>
      </table>
    </section>
  )
}
