// The whole API. The preload bridge, the web server, the CLI and the monitor's handlers all take
// their types from here, so a request without a handler does not compile.
import { z } from 'zod'
import { ALERT_KINDS, WEBHOOK_KINDS, type Alert, type WebhookInfo } from './alerts'
import { THEMES, type AppSettings } from './app-settings'
import type { Backup, CatalogTrouble, Replacement } from './catalog-trouble'
import type { CommandId } from './commands'
import { DIRECTIONS, MAX_COMPARED, type Comparison } from './comparison'
import type { Efficiency } from './efficiency'
import { EXPORT_FORMATS, type ExportSlice } from './export'
import { RULE_SIDES, type ListedRule, type RuleMatch } from './findings'
import type { JobList } from './jobs'
import {
  FACT_KEYS,
  PLAIN_AXES,
  ROLES,
  type Axis,
  type Curve,
  type FolderListing,
  type HostInfo,
  type LogPage,
  type Pattern,
  type Question,
  type RunDetail,
  type RunSummary,
  type Trainer,
  type TrashedRun,
  type TunnelSpec,
  type Value,
} from './model'
import { RUN_FIELDS, type LogMatches, type RunTable } from './run-table'

const text = z
  .string()
  .max(32_768)
  .refine((value) => !value.includes('\0'), 'must not hold a NUL character')
const word = text.min(1)
const count = z.number().int().nonnegative()
const nothing = z.object({})
/** An id, a unique prefix of one, a name, or `last`. */
const run = word
const log = count
/** A saved host, an alias of the SSH config, `user@host`, or `local`. */
const host = word
const port = count.min(1).max(65_535)
const facts = z.partialRecord(z.enum(FACT_KEYS), z.union([z.number(), text]))
const axis = z.union([z.enum(PLAIN_AXES), z.templateLiteral(['series:', z.string()])])
const runs = z.array(run).min(1)
const column = z.union([
  z.enum(RUN_FIELDS),
  z.templateLiteral([z.enum(['setting', 'result', 'last', 'best']), ':', z.string()]),
])
const logCursor = z.object({ run: count, log: count, row: count })
const pattern = z.object({ name: word.max(80), template: word.max(200) })

export const requests = {
  'runs.list': z.object({ afterRevision: count.optional() }),
  'runs.get': z.object({ run }),
  'runs.efficiency': z.object({ run }),
  /** A null takes the user's word back. */
  'runs.stateFact': z.object({ run, key: z.enum(FACT_KEYS), value: text.nullable() }),
  'runs.start': z.object({
    /** Words to run as they are, or one line for the shell. */
    command: z.union([z.array(text).min(1), word]),
    host: host.optional(),
    cwd: text.optional(),
    setup: text.optional(),
    env: z.record(word, text).optional(),
    name: text.optional(),
    tags: z.array(word).optional(),
    facts: facts.optional(),
  }),
  'runs.startDemo': nothing,
  /** Without `host`, the source may be written HOST:PATH. */
  'runs.add': z.object({ source: word, host: host.optional(), facts: facts.optional() }),
  /** Fails every `runs.add` that is still searching its folder or unpacking its zip. */
  'runs.stopSearching': nothing,
  'runs.stop': z.object({ run, graceSeconds: z.number().nonnegative().optional() }),
  'runs.remove': z.object({ run }),
  /** Without `runs`, all that the filter lets through. */
  'runs.table': z.object({
    runs: z.array(run).optional(),
    filter: text.optional(),
    columns: z.array(column).max(200).optional(),
    sort: z.object({ column, isDescending: z.boolean() }).optional(),
    groupBy: column.optional(),
    /** A metric, by role or key: each row then says which of its series draws it. */
    charted: word.optional(),
  }),
  'runs.label': z.object({
    changes: z.array(
      z.object({
        run,
        name: text.trim().min(1, 'A run needs a name.').max(500).optional(),
        tags: z.array(text.trim().min(1).max(200)).max(200).optional(),
        notes: text.optional(),
        color: count.optional(),
        archived: z.boolean().optional(),
      }),
    ),
  }),
  /** Moves runs to the Trash, from which `runs.restore` takes them. `runs.remove` is for good. */
  'runs.delete': z.object({ runs }),
  'runs.restore': z.object({ runs }),
  'trash.list': nothing,
  /** Removes runs of the Trash for good, by their ids. */
  'trash.remove': z.object({ runs }),
  /** The run that trained last, or `into`, takes the others as its earlier attempts. */
  'runs.join': z.object({ runs: runs.min(2), into: run.optional() }),
  'runs.unjoin': z.object({ run, earlier: runs }),
  /** `attempt` counts from 1. The last attempt keeps the run's source, so there the others leave. */
  'runs.split': z.object({ run, attempt: count.min(1) }),
  /** The first run is the baseline. */
  'runs.compare': z.object({
    runs: runs.max(MAX_COMPARED),
    axis: axis.optional(),
    at: z.number().optional(),
    metric: word.optional(),
    groupsSeeds: z.boolean().optional(),
    /** Groups made by hand, which outrank those found from the settings. */
    groups: z.array(z.object({ name: word.max(200), runs })).optional(),
    directions: z.record(word, z.enum(DIRECTIONS)).optional(),
    limit: count.optional(),
  }),
  /** Says for good which way is better for a metric. */
  'metrics.direct': z.object({ metric: word, direction: z.enum(DIRECTIONS) }),
  /** Takes a snapshot of the runs, which `exports.read` then hands over slice by slice. */
  'exports.start': z.object({ runs, format: z.enum(EXPORT_FORMATS) }),
  'exports.read': z.object({ download: word }),
  'exports.cancel': z.object({ download: word }),
  'uploads.append': z.object({
    upload: z.string().regex(/^[0-9a-f]{8,32}$/),
    name: word,
    base64: z.base64(),
  }),
  'series.points': z.object({
    run,
    key: word,
    axis: axis.optional(),
    limit: count.min(1).optional(),
  }),
  'series.curves': z.object({
    curves: z.array(z.object({ run, key: word })).max(2000),
    axis,
    range: z.tuple([z.number(), z.number()]).nullable(),
    columns: count.min(1).max(8000),
  }),
  'series.adjust': z.object({
    run,
    key: word,
    role: z.enum(ROLES).optional(),
    hidden: z.boolean().optional(),
  }),
  /** Without `from`, the last rows. */
  'logs.page': z.object({ log, from: count.optional(), count: count.max(10_000) }),
  'logs.rowAt': z.object({ log, offset: count }),
  'logs.search': z.object({ log, text: word, from: count }),
  'logs.searchRuns': z.object({ runs, text: word, from: logCursor.optional() }),
  'logs.rowOfStep': z.object({ run, step: z.number() }),
  'logs.stepOfRow': z.object({ run, log, row: count }),
  'patterns.list': nothing,
  'patterns.preview': z.object({ log, template: pattern.shape.template }),
  'patterns.add': z.object({ run, pattern }),
  /** `run` is read again without it; other runs keep their points. */
  'patterns.remove': z.object({ run: run.optional(), name: word }),
  /** With `run`, those that apply to it. */
  'rules.list': z.object({ run: run.optional() }),
  /** Without `run`, for all runs. */
  'rules.add': z.object({
    metric: text.trim().min(1),
    side: z.enum(RULE_SIDES),
    value: z.number(),
    points: count.min(1).optional(),
    run: run.optional(),
  }),
  /** Without `run`, in the newest runs. */
  'rules.match': z.object({ metric: text.trim().min(1), run: run.optional() }),
  'rules.remove': z.object({ rule: count }),
  'folders.list': z.object({ host: host.optional(), path: text.optional() }),
  /** `measures` takes a fresh reading of each connected host's load. */
  'hosts.list': z.object({ measures: z.boolean().optional() }),
  'hosts.add': z.object({
    name: word,
    destination: text.optional(),
    port: port.optional(),
    identityFile: text.optional(),
    transport: z.enum(['auto', 'builtin', 'system']).optional(),
    /** A new host that cannot be reached is not saved. */
    onlyIfReached: z.boolean().optional(),
  }),
  'hosts.connect': z.object({ host }),
  'hosts.remove': z.object({ host }),
  /** A null text declines. */
  'hosts.answer': z.object({
    question: count,
    text: text.nullable(),
    remember: z.boolean().optional(),
  }),
  'hosts.findTrainers': z.object({ host }),
  'hosts.followPane': z.object({ host, pane: z.string().regex(/^%\d+$/) }),
  /** A saved tunnel opens again with the app. */
  'tunnels.open': z.object({
    host,
    port,
    node: word.optional(),
    localPort: port.optional(),
    isSaved: z.boolean().optional(),
  }),
  'tunnels.close': z.object({ localPort: port }),
  /** As last seen; it asks no scheduler. */
  'jobs.list': nothing,
  /** `scheduler` is `hf`, or a host that has Slurm. Without `refreshes`, a recent answer will do. */
  'jobs.watch': z.object({ scheduler: host, refreshes: z.boolean().optional() }),
  'jobs.forget': z.object({ scheduler: host }),
  'jobs.track': z.object({ scheduler: host, batch: word, yaml: z.string().max(8 * 1024 ** 2) }),
  'jobs.cancel': z.object({ scheduler: host, jobs: z.array(word).min(1) }),
  /** The alerts that no page has shown. Each is handed out once. */
  'alerts.takeUnseen': nothing,
  'webhooks.list': nothing,
  /** Without `kind`, it is guessed from the URL. */
  'webhooks.add': z.object({ url: word, kind: z.enum(WEBHOOK_KINDS).optional() }),
  'webhooks.change': z.object({ id: word, kind: z.enum(WEBHOOK_KINDS) }),
  'webhooks.remove': z.object({ id: word }),
  'webhooks.test': z.object({ id: word }),
  'settings.get': nothing,
  'settings.change': z.object({
    theme: z.enum(THEMES).optional(),
    mutedAlerts: z.array(z.enum(ALERT_KINDS)).optional(),
    keepsWatching: z.boolean().optional(),
    backsUp: z.boolean().optional(),
    price: z.number().nonnegative().nullable().optional(),
  }),
  'folders.watched': nothing,
  'folders.unwatch': z.object({ host, path: word }),
  'catalog.describe': nothing,
  'catalog.backUp': nothing,
  'catalog.trouble': nothing,
  /** Sets a troubled catalog aside, for a backup or else for a new one. */
  'catalog.replace': z.object({ backup: word.optional() }),
  'preferences.get': z.object({ key: word }),
  'preferences.set': z.object({ key: word, value: z.json() }),
  /** Sets some fields of a preference, and leaves those that another window has set. */
  'preferences.change': z.object({ key: word, fields: z.record(z.string(), z.json()) }),
  /** A null view forgets the name. The views are the field `views` of the preference `table`. */
  'views.save': z.object({ name: word.max(60), view: z.json() }),
}

export interface Replies {
  'runs.list': { runs: RunSummary[]; removed: string[]; revision: number }
  'runs.get': RunDetail
  'runs.efficiency': Efficiency
  'runs.stateFact': null
  'runs.start': RunDetail
  'runs.startDemo': RunDetail
  /** Answers once the runs are listed; reading them goes on afterwards. */
  'runs.add': RunSummary[]
  'runs.stopSearching': null
  'runs.stop': null
  'runs.remove': null
  'runs.table': RunTable
  'runs.label': null
  'runs.delete': null
  'runs.restore': null
  'trash.list': TrashedRun[]
  'trash.remove': null
  'runs.join': { run: string; earlier: string[] }
  'runs.unjoin': null
  /** The ids of the runs that came off. */
  'runs.split': string[]
  'runs.compare': Comparison
  'metrics.direct': null
  'exports.start': { download: string; fileName: string }
  'exports.read': ExportSlice
  'exports.cancel': null
  'uploads.append': { path: string }
  'series.points': { key: string; axis: Axis; points: [number, Value][] }
  'series.curves': Curve[]
  'series.adjust': null
  'logs.page': LogPage
  'logs.rowAt': number
  /** A search is cut into short scans; `next` is the row to go on from. */
  'logs.search': { rows: number[]; next: number | null }
  /** One short scan. Matches of the same log in several replies add up. */
  'logs.searchRuns': { matches: LogMatches[]; next: z.infer<typeof logCursor> | null }
  /** The last step printed up to the one asked for, or else the first. */
  'logs.rowOfStep': { log: number; row: number; step: number } | null
  'logs.stepOfRow': number | null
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
  'alerts.takeUnseen': Alert[]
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
  'catalog.backUp': Backup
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
  | { type: 'scanning'; path: string; folders: number; runs: number }
  | { type: 'unpacking'; path: string; share: number }
  | { type: 'warning'; text: string }
  | { type: 'alert'; alert: Alert }
  | { type: 'settingsChanged'; settings: AppSettings }
  /** From the desktop app's menu. */
  | { type: 'command'; id: CommandId }

export type RequestName = keyof typeof requests
/** These are answered even when the catalog cannot be opened. */
export type LifecycleRequest = 'catalog.trouble' | 'catalog.replace'
export type Payload<Name extends RequestName> = z.infer<(typeof requests)[Name]>

export type Handlers = {
  [Name in RequestName]: (payload: Payload<Name>) => Replies[Name] | Promise<Replies[Name]>
}

/** Errors travel as data, since neither IPC nor HTTP keeps an Error whole. */
export type Outcome<Reply = unknown> = { ok: true; reply: Reply } | { ok: false; error: string }
