import { Alerts } from './alerts'
import { Database, explainCatalogError, type OnWork } from './database'
import { Deliveries } from './deliveries'
import { Jobs } from './jobs'
import { Leases } from './leases'
import { Logs } from './logs'
import { MediaStore } from './media'
import { MIGRATIONS } from './migrations'
import { Preferences } from './preferences'
import { Rules } from './rules'
import { Documents } from './run-documents'
import { RunLinks } from './run-links'
import { Runs } from './runs'
import { SavedHosts } from './saved-hosts'
import { SeriesStore } from './series'
import { Streams } from './streams'
import { Submissions } from './submissions'

/** Everything that Stepwatch remembers, in one SQLite file. */
export class Catalog {
  readonly runs: Runs
  readonly links: RunLinks
  readonly documents: Documents
  readonly streams: Streams
  readonly series: SeriesStore
  readonly logs: Logs
  readonly media: MediaStore
  readonly hosts: SavedHosts
  readonly jobs: Jobs
  readonly alerts: Alerts
  readonly deliveries: Deliveries
  readonly submissions: Submissions
  readonly leases: Leases
  readonly preferences: Preferences
  readonly rules: Rules

  private constructor(readonly database: Database) {
    this.runs = new Runs(database)
    this.links = new RunLinks(database)
    this.documents = new Documents(database)
    this.streams = new Streams(database)
    this.series = new SeriesStore(database)
    this.logs = new Logs(database)
    this.media = new MediaStore(database)
    this.hosts = new SavedHosts(database)
    this.jobs = new Jobs(database)
    this.alerts = new Alerts(database)
    this.deliveries = new Deliveries(database)
    this.submissions = new Submissions(database)
    this.leases = new Leases(database)
    this.preferences = new Preferences(database)
    this.rules = new Rules(this.preferences)
  }

  /** `timeoutMs` is how long to wait for another process's lock. */
  static open(path: string, timeoutMs = 10_000, onWork?: OnWork): Catalog {
    try {
      return new Catalog(new Database(path, timeoutMs, MIGRATIONS, onWork))
    } catch (error) {
      throw new Error(explainCatalogError(error, path), { cause: error })
    }
  }

  close(): void {
    this.database.close()
  }
}
