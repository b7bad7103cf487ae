import { create } from 'zustand'
import type { News } from '@shared/alerts'
import { Dialog } from '../ui/Dialog'
import { NewsList } from './NewsList'

const useNews = create<{ title: string; news: News[] }>(() => ({ title: '', news: [] }))

export const openNews = (title: string, news: News[]): void => useNews.setState({ title, news })

const close = () => useNews.setState({ news: [] })

/** All that an alert is about, with a way to each run. */
export function NewsDialog() {
  const { title, news } = useNews()
  if (news.length === 0) return null
  return (
    <Dialog title="What happened" onClose={close}>
      <p className="muted name">{title}</p>
      <NewsList news={news} onOpen={close} />
    </Dialog>
  )
}
