import { THEMES, type Theme } from '@shared/app-settings'
import { Section } from './Section'
import { changeSettings } from './settings'

const THEME_WORDS: Record<Theme, string> = { system: 'System', light: 'Light', dark: 'Dark' }

export function ThemeSection({ theme }: { theme: Theme }) {
  return (
    <Section title="Theme" about="Follow the system, or keep to one.">
      <div className="row">
        {THEMES.map((one) => (
          <button
            key={one}
            className="button"
            aria-pressed={one === theme}
            onClick={() => changeSettings({ theme: one })}
          >
            {THEME_WORDS[one]}
          </button>
        ))}
      </div>
    </Section>
  )
}
