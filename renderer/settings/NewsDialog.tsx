import '../findings/findings.css'
import { create } from 'zustand'
import { ALERT_VERBS, worstFirst, type News } from '@shared/alerts'
import { openRun } from '../route'
import { Dialog } from '../ui/Dialog'

const useNews = create<{ title: string; news: News[] }>(() => ({ title: '', news: [] }))

export const openNews = (title: string, news: News[]): void => useNews.setState({ title, news })

const close = () => useNews.setState({ news: [] })

/** All that an alert is about, with a way to each run. */
export function NewsDialog() {
  const { title, news } = useNews()
  if (news.length === 0) return null
  const open = (run: string) => {
    close()
    openRun(run)
  }
  return (
    <Dialog title="What happened" onClose={close}>
      <p className="muted name">{title}</p>
      <ul className="news">
        {worstFirst(news).map(({ run, name, kind, text }, index) => (
          <li key={index}>
            <button className="link-button name" onClick={() => open(run)}>
              {name}
            </button>{' '}
            {ALERT_VERBS[kind]}
            <p className="muted name">{text}</p>
          </li>
        ))}
      </ul>
    </Dialog>
  )
}
