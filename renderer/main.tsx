import '@fontsource-variable/inter/wght.css'
import './ui/base.css'
import './ui/controls.css'
import './ui/screen.css'
import { createRoot } from 'react-dom/client'
import { bridge } from './api/bridge'
import { invalidateOnEvents } from './api/queries'
import { App } from './App'
import { listenForCommands } from './commands/commands'
import { showAlerts } from './alerts/show-alerts'
import { toast } from './ui/Toasts'

bridge.subscribe((event) => {
  if (event.type === 'warning') toast(event.text)
  if (event.type === 'catalogReplaced') location.reload()
})
invalidateOnEvents()
showAlerts()
listenForCommands()
createRoot(document.getElementById('root')!).render(<App />)
