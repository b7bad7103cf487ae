import { app, BrowserWindow, Notification } from 'electron'
import type { Alert } from '@shared/alerts'
import { installed } from '../hosts/local/installation'

/** One that is collected as garbage no longer answers a click, so the latest are held. */
const HELD = 50
const held: Notification[] = []

/** Linux's notification servers read the body as markup. */
const asText = (text: string) =>
  process.platform === 'linux' ? text.replaceAll('<', '‹').replaceAll('>', '›') : text

/** The page shows every alert too, or the latest when it opens, so the user only has to be called to it. */
function callForAttention(): void {
  app.dock?.bounce('critical')
  for (const window of BrowserWindow.getAllWindows()) {
    if (window.isFocused()) continue
    window.flashFrame(true)
    window.once('focus', () => window.flashFrame(false))
  }
}

export function notify({ title, body, run }: Alert, open: (route: string) => void): void {
  if (!Notification.isSupported()) return callForAttention()
  const notification = new Notification({
    title,
    body: asText(body),
    icon: installed('assets/icon.png'),
  })
  notification.on('click', () => open(run ? `run/${run}` : 'runs'))
  // macOS refuses those of an app that is not signed.
  notification.on('failed', callForAttention)
  notification.show()
  if (held.push(notification) > HELD) held.shift()
}
