import './alerts.css'
import { describeDelivery, type ToldAlert } from '@shared/alerts'
import { formatAgo, formatMoment } from '@shared/display'
import { useRequest } from '../api/queries'
import { openScreen } from '../route'
import { EmptyState, Loading } from '../ui/EmptyState'
import { FormError } from '../ui/FormError'
import { useNow } from '../ui/hooks'
import { useGrowingCount } from '../ui/use-growing-count'
import { NewsList } from './NewsList'

/** A delivery may come at any time, and from any process. */
const REFRESH_MS = 3000

function AlertCard({ alert, now }: { alert: ToldAlert; now: number }) {
  const { title, at, news, deliveries } = alert
  const showsTitle = alert.run === null || alert.isDigest
  return (
    <li className="card">
      <div className="alert-news">
        {showsTitle && <h2 className="name">{title}</h2>}
        <NewsList news={news} />
      </div>
      <div className="alert-deliveries muted">
        <time title={formatMoment(at)}>
          {formatMoment(at)} · {formatAgo(at, now)}
        </time>
        {deliveries.map((delivery) => (
          <p key={delivery.webhook} className={`name ${delivery.state}`}>
            {describeDelivery(delivery, alert)}
          </p>
        ))}
      </div>
    </li>
  )
}

export function AlertsScreen() {
  const { data: alerts, error } = useRequest('alerts.list', {}, { refetchInterval: REFRESH_MS })
  const now = useNow()
  const { count, more } = useGrowingCount()
  return (
    <div className="screen alerts-screen" data-scrolls>
      <header className="row">
        <h1 className="grow">Alerts</h1>
        <button className="button" onClick={() => openScreen('settings')}>
          Webhooks and kinds…
        </button>
      </header>
      <FormError error={error} />
      {!alerts && !error && <Loading />}
      {alerts?.length === 0 && (
        <EmptyState title="Nothing has been told yet">
          When a run ends or meets trouble, it is listed here, with where the alert has arrived.
        </EmptyState>
      )}
      <ul aria-label="Alerts">
        {alerts?.slice(0, count).map((alert) => (
          <AlertCard key={alert.id} alert={alert} now={now} />
        ))}
      </ul>
      {count < (alerts?.length ?? 0) && more}
    </div>
  )
}
