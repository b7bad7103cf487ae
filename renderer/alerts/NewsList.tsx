import './alerts.css'
import { ALERT_VERBS, worstFirst, type News } from '@shared/alerts'
import { LOCAL } from '@shared/model'
import { openRun } from '../route'

export function NewsList({ news, onOpen }: { news: News[]; onOpen?(): void }) {
  function open(run: string) {
    onOpen?.()
    openRun(run)
  }
  return (
    <ul className="news">
      {worstFirst(news).map(({ run, name, host, kind, text }, index) => (
        <li key={index}>
          <button className="link-button name" onClick={() => open(run)}>
            {name}
          </button>{' '}
          <span className={kind}>{ALERT_VERBS[kind]}</span>
          {host !== LOCAL && <span className="muted"> on {host}</span>}
          <p className="muted name">{text}</p>
        </li>
      ))}
    </ul>
  )
}
