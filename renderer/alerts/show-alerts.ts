import { titleOfNews, type Alert } from '@shared/alerts'
import { bridge, desktop, onConnected, request } from '../api/bridge'
import { openRun } from '../route'
import { toast } from '../ui/Toasts'
import { openNews } from './NewsDialog'

const shown = new Set<number>()

/** The desktop app's notifications come from its main process, and some browsers have none. */
export const canNotify = !desktop && 'Notification' in window

/** A single piece of news is shown in full. Several become a short line that opens their list. */
function show(alerts: Alert[]): void {
  const fresh = alerts.filter(({ id }) => !shown.has(id))
  if (fresh.length === 0) return
  for (const { id } of fresh) shown.add(id)
  const { id, at, body, run } = fresh.at(-1)!
  const news = fresh.flatMap((alert) => alert.news)
  const title = titleOfNews(
    news,
    fresh.every(({ isDigest }) => isDigest),
  )
  const single = news.length === 1 && run
  const open = () => (single ? openRun(single) : openNews(title, news))
  if (single) toast(`${title}\n${body}`, { label: 'Open', run: open })
  else toast(title, { label: 'Show', run: open })
  if (!canNotify || Notification.permission !== 'granted') return
  // With one tag, several tabs make one notification.
  new Notification(title, { body, tag: `alert ${id} ${at}` }).addEventListener('click', () => {
    window.focus()
    open()
  })
}

/** Those that were raised while no page was open. */
const showUnseen = () => request('alerts.takeUnseen', {}).then(show, () => {})

export function showAlerts(): void {
  bridge.subscribe((event) => {
    if (event.type !== 'alert') return
    void showUnseen()
    show([event.alert])
  })
  onConnected(showUnseen)
  void showUnseen()
}
