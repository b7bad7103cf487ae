import { useQuery } from '@tanstack/react-query'
import { useEffect, type ComponentType } from 'react'
import { AddRunDialog } from './add-run/AddRunDialog'
import { DropZone } from './add-run/DropZone'
import { AlertsScreen } from './alerts/AlertsScreen'
import { NewsDialog } from './alerts/NewsDialog'
import { AllRunsScreen } from './all-runs/AllRunsScreen'
import { useConnection } from './api/bridge'
import { queryClient } from './api/queries'
import { runsQuery } from './api/runs'
import { AppCommands } from './commands/AppCommands'
import { CompareScreen } from './compare/CompareScreen'
import { RunDialogs } from './curate/RunDialogs'
import { LayoutDialogs } from './layout/LayoutDialogs'
import { HostsScreen } from './hosts/HostsScreen'
import { LoginDialog } from './hosts/LoginDialog'
import { JobsScreen } from './jobs/JobsScreen'
import { SubmitDialog } from './jobs/SubmitDialog'
import { useRoute, type Screen } from './route'
import { CurrentRun } from './run/CurrentRun'
import { useSettings } from './settings/settings'
import { SettingsScreen } from './settings/SettingsScreen'
import { Sidebar } from './sidebar/Sidebar'
import { TrashScreen } from './trash/TrashScreen'
import { CrashBoundary } from './trouble/CrashBoundary'
import { ReplacementNotice } from './trouble/ReplacementNotice'
import { useIsBrowsing, useTrouble } from './trouble/trouble'
import { TroubleBanner, TroubleScreen } from './trouble/TroubleScreen'
import { EmptyState, Loading } from './ui/EmptyState'
import { applyTheme } from './ui/theme'
import { Toasts } from './ui/Toasts'

const SCREENS: Record<Screen, ComponentType> = {
  run: CurrentRun,
  runs: AllRunsScreen,
  compare: CompareScreen,
  hosts: HostsScreen,
  jobs: JobsScreen,
  alerts: AlertsScreen,
  trash: TrashScreen,
  settings: SettingsScreen,
}

export function App() {
  const screen = useRoute((route) => route.screen)
  const Shown = SCREENS[screen]
  const problem = useConnection((connection) => connection.problem)
  const { data: isLoaded, error } = useQuery({ ...runsQuery, select: () => true }, queryClient)
  const trouble = useTrouble()
  const isBrowsing = useIsBrowsing()
  const theme = useSettings()?.theme
  useEffect(() => theme && applyTheme(theme), [theme])
  if (trouble && !isBrowsing) return <TroubleScreen trouble={trouble} />
  return (
    <DropZone>
      <Sidebar />
      <main className="main">
        {problem && (
          <div className="connection-lost" role="alert">
            {problem}
          </div>
        )}
        {trouble && <TroubleBanner />}
        <ReplacementNotice />
        <CrashBoundary key={screen}>{isLoaded && <Shown />}</CrashBoundary>
        {!isLoaded && !error && <Loading />}
        {!isLoaded && error && (
          <EmptyState title="The runs cannot be shown">{error.message}</EmptyState>
        )}
      </main>
      <AppCommands />
      <RunDialogs />
      <LayoutDialogs />
      <AddRunDialog />
      <SubmitDialog />
      <LoginDialog />
      <NewsDialog />
      <Toasts />
    </DropZone>
  )
}
