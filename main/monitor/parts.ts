import type { PushedEvent } from '@shared/contract'
import type { Catalog } from '../catalog/catalog'
import type { Hosts } from '../hosts/hosts'
import type { Home } from '../hosts/local/home'
import type { JobBoards } from '../sources/jobs/job-boards'
import type { HostAlerts } from './alerts/host-alerts'
import type { HostStopRules } from './alerts/host-stop-rules'
import type { Webhooks } from './alerts/webhooks'
import type { BackgroundTasks } from './ingest/background-tasks'
import type { Followers } from './ingest/followers'
import type { Importer } from './ingest/importer'
import type { IngestScheduler } from './ingest/scheduler'
import type { JobService } from './jobs/job-service'

/** What a monitor is made of, as its handlers are given it. */
export interface MonitorParts {
  home: Home
  catalog: Catalog
  hosts: Hosts
  boards: JobBoards
  followers: Followers
  importer: Importer
  jobs: JobService
  ingest: IngestScheduler
  tasks: BackgroundTasks
  webhooks: Webhooks
  hostAlerts: HostAlerts
  hostStopRules: HostStopRules
  /** Starts the background watcher, if it has anything to do. */
  keepWatched(): void
  emit(event: PushedEvent): void
}
