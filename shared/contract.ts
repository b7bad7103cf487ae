// The whole API: the requests of `requests.ts`, their replies, and the pushed events. Every client
// and the monitor's handlers take their types from here, so a missing handler does not compile.
import type { Alert, AlertingHost, ToldAlert, WebhookInfo } from './alerts'
import type { AppSettings } from './app-settings'
import type { Backup, CatalogTrouble, CatalogWork, Replacement } from './catalog-trouble'
import type { CodeComparison, CodeRecord } from './code'
import type { MediaContents, MediaItem, MediaSummary } from './media'
import type { FoundStore } from './run-files'
import type { CommandId } from './commands'
import type { Comparison } from './comparison'
import type { Efficiency } from './efficiency'
import type { ExportSlice } from './export'
import type { ListedRule, RuleMatch } from './findings'
import type { HeatMap } from './heat-map'
import type { JobList } from './jobs'
import type { FormulaProblem, Layout } from './layout'
import type { FolderListing, HostInfo, Question, Trainer, TunnelSpec } from './hosts'
import type {
  Axis,
  Curve,
  LogPage,
  Pattern,
  RunDetail,
  RunOverview,
  RunSummary,
  TrashedRun,
  Value,
} from './model'
import type { Correction, ExplainedKind, Explanation } from './reading'
import type { Payload, RequestName } from './requests'
import type { LogMatches, RunTable } from './run-table'
import type { Dependency } from './schedule'
import type { Selection } from './selection'
import type { Sweep } from './sweep'

export type { Payload, RequestName }

export interface Replies {
  'runs.list': { runs: RunSummary[]; removed: string[]; revision: number; layoutRevision: number }
  'runs.get': RunDetail
  'runs.summaries': RunSummary[]
  /** `isEmpty` means that its files held no bytes. */
  'runs.overviews': (RunOverview & { isEmpty: boolean; isOfStore: boolean })[]
  'runs.labels': Record<string, string>
  'runs.code': CodeRecord | null
  'media.keys': MediaSummary[][]
  'media.list': MediaItem[]
  'media.read': MediaContents[]
  'media.setBudget': null
  'folders.findStores': FoundStore[]
  'runs.compareCode': CodeComparison
  'runs.codeChange': string | null
  'runs.checkCheckpoints': null
  'runs.checkResume': null
  'runs.watch': null
  'runs.unwatch': null
  /** The id of the run that they have become. */
  'runs.regroup': { run: string }
  'runs.efficiency': Efficiency
  'runs.stateFact': null
  'runs.start': RunDetail
  'runs.startDemo': RunDetail
  /** Answers once the runs are listed; reading them goes on afterwards. */
  'runs.add': RunSummary[]
  'runs.stopSearching': null
  'runs.refresh': null
  'runs.read': null
  /** `expectsMore` is set if a folder or a scheduler is among what was added. */
  'runs.followAdded': { runs: RunSummary[]; expectsMore: boolean }
  'runs.endInput': null
  'runs.stop': null
  'queue.dependencies': Dependency[]
  /** The place that it has now, which is at most the last. */
  'queue.move': { place: number }
  'runs.remove': null
  'runs.table': RunTable
  'runs.select': Selection
  'runs.label': null
  'runs.delete': null
  'runs.restore': null
  'trash.list': TrashedRun[]
  'trash.remove': null
  'trash.stopRemoving': null
  'runs.join': { run: string; earlier: string[] }
  'runs.unjoin': null
  /** The ids of the runs that came off. */
  'runs.split': string[]
  'runs.compare': Comparison
  'runs.compareTable': string
  'runs.sweep': Sweep
  'layouts.get': Layout
  'layouts.change': Layout
  'expressions.check': FormulaProblem | null
  'series.heatMap': HeatMap
  'metrics.direct': null
  'exports.start': { download: string; fileName: string; runs: string[] }
  'exports.read': ExportSlice
  'exports.cancel': null
  'exports.checkTarget': null
  'uploads.discard': null
  'uploads.append': { path: string }
  /** `reducedFrom` is how many points there were, if they were more than the limit. */
  'series.points': { key: string; axis: Axis; points: [number, Value][]; reducedFrom?: number }
  'series.curves': Curve[]
  /** The one reply that travels as bytes, and not as JSON. */
  'series.packedCurves': Uint8Array<ArrayBuffer>
  'series.adjust': null
  'logs.page': LogPage
  'logs.bytes': { base64: string }
  'logs.rowAt': number
  /** A search is cut into short scans; `next` is the row to go on from. */
  'logs.search': { rows: number[]; next: number | null }
  /** One short scan. Matches of the same log in several replies add up. */
  'logs.searchRuns': {
    matches: LogMatches[]
    next: Required<Payload<'logs.searchRuns'>>['from'] | null
  }
  /** The last step printed up to the one asked for, or else the first. */
  'logs.rowOfStep': { log: number; row: number; step: number } | null
  'logs.stepOfRow': number | null
  'logs.explain': Explanation
  /** Null if the number is in no kind of line, as those of a stamp or a traceback are not. */
  'logs.explainNumber': { kind: ExplainedKind; slot: number } | null
  'corrections.list': Correction[]
  'corrections.set': null
  'corrections.remove': null
  'patterns.list': Pattern[]
  'patterns.preview': { matches: { line: string; value: Value }[]; count: number; whole: boolean }
  'patterns.add': null
  'patterns.remove': null
  'rules.list': ListedRule[]
  'rules.add': ListedRule
  'rules.match': RuleMatch
  'rules.remove': null
  'folders.list': FolderListing
  'hosts.list': { hosts: HostInfo[]; aliases: string[]; questions: Question[] }
  'hosts.add': HostInfo
  'hosts.connect': HostInfo
  'hosts.remove': null
  'hosts.giveUpIfSilent': null
  'hosts.answer': null
  'hosts.findTrainers': Trainer[]
  'hosts.followPane': { path: string }
  'tunnels.open': TunnelSpec
  'tunnels.close': null
  'jobs.list': JobList[]
  'jobs.watch': JobList
  'jobs.forget': null
  'jobs.track': JobList & { batch: string }
  'jobs.cancel': null
  /** `notes` is what the scheduler said besides. */
  'jobs.submit': { job: string; runs: RunSummary[]; notes: string }
  'alerts.list': ToldAlert[]
  'alerts.hosts': AlertingHost[]
  /** Its `problem` says how the test went. */
  'alerts.allowHost': AlertingHost
  'alerts.denyHost': null
  'alerts.takeUnseen': Alert[]
  'alerts.noteWatched': null
  'webhooks.list': WebhookInfo[]
  'webhooks.add': WebhookInfo
  'webhooks.change': null
  'webhooks.remove': null
  /** Its `lastFailure` says how the test went. */
  'webhooks.test': WebhookInfo
  'settings.get': AppSettings
  'settings.change': null
  'folders.watched': { host: string; path: string }[]
  'folders.unwatch': null
  'catalog.describe': { folder: string; path: string; bytes: number; backups: Backup[] }
  'catalog.check': null
  'catalog.backups': Backup[]
  'catalog.restore': Replacement
  'catalog.backUp': Backup
  'catalog.stopBackup': null
  'catalog.trouble': CatalogTrouble | null
  'catalog.replace': Replacement
  'preferences.get': unknown
  'preferences.set': null
  'preferences.change': null
  /** The view that had the name before, or null. */
  'views.save': Payload<'views.save'>['view']
}

export type PushedEvent =
  | { type: 'runsChanged'; revision: number }
  | { type: 'hostsChanged' }
  | { type: 'jobsChanged' }
  | { type: 'catalogTroubled' }
  | { type: 'catalogReplaced' }
  | ({ type: 'catalogWork' } & CatalogWork)
  | { type: 'scanning'; path: string; folders: number; runs: number }
  | { type: 'unpacking'; path: string; share: number }
  | { type: 'reading'; run: RunSummary; done: number; count: number }
  /** `left` counts the files of the run's media that the catalog still lacks. */
  | { type: 'fetchingMedia'; name: string; left: number }
  | { type: 'removing'; done: number; count: number }
  | { type: 'warning'; text: string }
  | { type: 'alert'; alert: Alert }
  | { type: 'settingsChanged'; settings: AppSettings }
  /** From the desktop app's menu. */
  | { type: 'command'; id: CommandId }

/** These are answered even when the catalog cannot be opened. */
export type LifecycleRequest =
  'catalog.trouble' | 'catalog.backups' | 'catalog.replace' | 'catalog.restore'

export type Handlers = {
  [Name in RequestName]: (payload: Payload<Name>) => Replies[Name] | Promise<Replies[Name]>
}

/**
 * - `usage`: the request itself is wrong.
 * - `catalog`: the open catalog cannot be read or written now.
 * - `damage`: the catalog or the backup that was to be opened is damaged.
 */
export type ErrorKind = 'usage' | 'catalog' | 'damage'

/** Errors travel as data, since neither IPC nor HTTP keeps an Error whole. Only a command gets `kind`. */
export type Outcome<Reply = unknown> =
  { ok: true; reply: Reply } | { ok: false; error: string; kind?: ErrorKind }
