import './settings.css'
import { desktop } from '../api/bridge'
import { ABOUT_RULES, RulesEditor } from '../findings/RulesEditor'
import { AlertsSection } from './AlertsSection'
import { BackupsSection } from './BackupsSection'
import { CatalogSection } from './CatalogSection'
import { FoldersSection } from './FoldersSection'
import { PathCommandSection } from './PathCommandSection'
import { CorrectionsSection } from './CorrectionsSection'
import { PatternsSection } from './PatternsSection'
import { PriceSection } from './PriceSection'
import { Section } from './Section'
import { useSettings } from './settings'
import { ThemeSection } from './ThemeSection'
import { WebhooksSection } from './WebhooksSection'

export function SettingsScreen() {
  const settings = useSettings()
  return (
    <div className="settings-screen">
      <h1>Settings</h1>
      {settings && (
        <>
          <ThemeSection theme={settings.theme} />
          <AlertsSection settings={settings} />
          <WebhooksSection />
          <Section title="Rules" about={ABOUT_RULES}>
            <RulesEditor />
          </Section>
          <PriceSection price={settings.price} />
          <CorrectionsSection />
          <PatternsSection />
          <FoldersSection />
          {desktop && <PathCommandSection />}
          <CatalogSection />
          <BackupsSection backsUp={settings.backsUp} />
        </>
      )}
    </div>
  )
}
