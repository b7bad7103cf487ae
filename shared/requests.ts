// Every request with the schema of its payload, by whether it reads or changes.
import { z } from 'zod'
import { ALERT_KINDS, WEBHOOK_KINDS } from './alerts'
import { THEMES } from './app-settings'
import { DIRECTIONS, MAX_COMPARED, TABLE_FORMATS } from './comparison'
import { EXPORT_FORMATS } from './export'
import { MAX_RULES } from './findings'
import { MAX_NAME_LENGTH } from './labels'
import { layoutChange } from './layout'
import { MEDIA_KINDS } from './media'
import { FACT_KEYS, ROLES } from './model'
import { CORRECTED_USES } from './reading'
import {
  argument,
  axis,
  column,
  comparison,
  count,
  curves,
  drawnAxis,
  facts,
  host,
  id,
  launch,
  log,
  logCursor,
  nothing,
  onNaN,
  onStall,
  pattern,
  port,
  project,
  range,
  ruleScope,
  run,
  runs,
  slot,
  table,
  tags,
  text,
  threshold,
  upload,
  word,
} from './request-fields'
import { MAX_RETRIES } from './schedule'
import { MAX_SELECTED_COLUMNS } from './selection'

/** These read the catalog and nothing else, so an app answers them in a thread that never imports. */
const queries = {
  'runs.list': z.object({ afterRevision: count.optional() }),
  /** `isStrict` refuses a name that several runs have, where otherwise the newest is meant. */
  'runs.get': z.object({ run, isStrict: z.boolean().optional() }),
  /** Runs that are gone are left out. */
  'runs.summaries': z.object({ runs: z.array(id) }),
  /** Without curves, findings and efficiency. Runs that are gone are left out. */
  /** `skipsSound` may leave out runs that have metrics, no warning and no offer to regroup. */
  'runs.overviews': z.object({ runs: z.array(id), skipsSound: z.boolean().optional() }),
  /** By id, what tells each run from others of its name. A run without a namesake has none. */
  'runs.labels': nothing,
  'runs.code': z.object({ run }),
  /** For each run, what it has. */
  'media.keys': z.object({ runs: runs.max(MAX_COMPARED) }),
  'media.list': z.object({ run, key: text, kind: z.enum(MEDIA_KINDS) }),
  /** Those that the catalog no longer has are left out. */
  'media.read': z.object({ hashes: z.array(z.string().length(64)).max(500) }),
  'runs.efficiency': z.object({ run }),
  'runs.table': table,
  /** Like `runs.table`, but with columns named as in a filter. */
  'runs.select': z.object({
    among: z.array(id).optional(),
    filter: text.optional(),
    takesArchived: z.boolean().optional(),
    /** Left out, those that the filter and the order name. */
    columns: z.array(word).max(MAX_SELECTED_COLUMNS).optional(),
    /** Without `columns`, the table's usual ones too. */
    addsUsual: z.boolean().optional(),
    /** `-name` sorts downwards. Left out, the newest come first. */
    sort: z.array(word).max(20).optional(),
    offset: count.optional(),
    limit: count.optional(),
  }),
  'runs.compare': comparison,
  'runs.compareTable': comparison.extend({ format: z.enum(TABLE_FORMATS) }),
  /** Which setting matters for a metric's column. Without one, for the most telling. */
  'runs.sweep': z.object({ runs: z.array(id), column: column.optional() }),
  'series.points': z.object({
    run,
    key: text,
    axis: axis.optional(),
    range: range.optional(),
    limit: count.min(1).optional(),
  }),
  'series.curves': curves,
  /** The same as bytes, which `shared/packed-curves.ts` reads. */
  'series.packedCurves': curves,
  'series.heatMap': z.object({
    run,
    keys: z.array(word).max(10_000),
    axis: drawnAxis,
    range,
    columns: count.min(1).max(500),
  }),
  /** Null if the run can work it out. `name` is the one that it is to be saved under. */
  'expressions.check': z.object({ run, formula: text, name: text.optional() }),
  /** The empty name is that of the runs without a project. */
  'layouts.get': z.object({ project }),
  /** Without `from`, the last rows. */
  'logs.page': z.object({ log, from: count.optional(), count: count.max(10_000) }),
  /** The log as it was printed, with its escapes. */
  'logs.bytes': z.object({ log, from: count, to: count }),
  'logs.explain': z.object({ run, log }),
  'logs.explainNumber': z.object({ run, log, row: count, column: count }),
  'logs.rowAt': z.object({ log, offset: count }),
  'logs.search': z.object({ log, text: word, from: count }),
  /** `lines` is how many of each log's matches are quoted. */
  'logs.searchRuns': z.object({
    runs,
    text: word,
    from: logCursor.optional(),
    lines: count.optional(),
  }),
  'logs.rowOfStep': z.object({ run, step: z.number() }),
  'logs.stepOfRow': z.object({ run, log, row: count }),
}

/** These change nothing of the user's. They may ask a host, or bring the catalog up to date. */
const otherReads = {
  /** Reads what is new, if there is likely to be any. Without `run`, for all that have no follower. */
  'runs.refresh': z.object({
    run: run.optional(),
    /** Leaves `run` unread unless Stepwatch launched it. */
    onlyIfLaunched: z.boolean().optional(),
  }),
  /** Answers once the catalog holds all that these runs' sources hold now. */
  'runs.read': z.object({ runs: z.array(id), onlyUnfinished: z.boolean().optional() }),
  /** From now on follows what `runs.add` has added, and the runs that appear there. */
  'runs.followAdded': z.object({ searchesNow: z.boolean().optional() }),
  /** Looks whether its checkpoints are still there, if its host is at hand. */
  'runs.checkCheckpoints': z.object({ run }),
  /** Fails, with the reason, if the run cannot be resumed now. */
  'runs.checkResume': z.object({ run }),
  'runs.compareCode': z.object({ first: run, second: run }),
  /** Says how the code in the run's folder has changed since it ran; null if it has not, or nothing tells. */
  'runs.codeChange': z.object({ run }),
  /** What a run on this machine needs to know in order to wait for these. */
  'queue.dependencies': z.object({ runs }),
  'trash.list': nothing,
  /** Takes a snapshot of the runs, which `exports.read` then hands over slice by slice. */
  'exports.start': z.object({
    runs,
    format: z.enum(EXPORT_FORMATS),
    /** Adds the samples of CPU, memory and GPUs, which a bundle always has. */
    withSystem: z.boolean().optional(),
    /** For a report: the keys of the media that it shows, and how its runs are compared. */
    media: z.array(word).max(100).optional(),
    compared: comparison.omit({ runs: true }).optional(),
  }),
  'exports.read': z.object({ download: word }),
  'exports.cancel': z.object({ download: word }),
  /** Fails if writing to this real path would harm Stepwatch's data or a run's source. */
  'exports.checkTarget': z.object({ path: word }),
  'corrections.list': nothing,
  'patterns.list': nothing,
  'patterns.preview': z.object({ log, template: pattern.shape.template }),
  /** With `run`, those that apply to it. */
  'rules.list': z.object({ run: run.optional() }),
  /** Without `run`, in the newest runs. */
  'rules.match': z.object({ metric: text.trim().min(1), run: run.optional() }),
  'folders.list': z.object({ host: host.optional(), path: text.optional() }),
  /** The trackers' stores in the usual places of this machine. */
  'folders.findStores': nothing,
  'folders.watched': nothing,
  /** `measures` takes a fresh reading of each connected host's load. */
  'hosts.list': z.object({ measures: z.boolean().optional() }),
  'hosts.findTrainers': z.object({ host }),
  /** As last seen; it asks no scheduler. */
  'jobs.list': nothing,
  /** The newest first. */
  'alerts.list': z.object({ limit: count.optional() }),
  'alerts.hosts': nothing,
  'webhooks.list': nothing,
  'settings.get': nothing,
  'catalog.describe': nothing,
  /** Reads the whole catalog, and fails if it is damaged. */
  'catalog.check': nothing,
  'catalog.backups': nothing,
  'catalog.trouble': nothing,
  'preferences.get': z.object({ key: word }),
}

const changes = {
  /** null clears the override. */
  'runs.stateFact': z.object({ run, key: z.enum(FACT_KEYS), value: text.nullable() }),
  'runs.start': z.object({
    /** Words to run as they are, or one line for the shell. */
    command: z.union([z.array(argument).min(1), argument.min(1)]),
    host: host.optional(),
    ...launch,
    setup: text.optional(),
    env: z.record(word, text).optional(),
    /** Files and folders that it writes to. */
    watch: z.array(word).max(100).optional(),
    gpus: count.max(1024).optional(),
    retries: count.max(MAX_RETRIES).optional(),
    /** Arguments to add from the second attempt on, as one line. */
    resumeWith: text.optional(),
    stopOn: z
      .array(z.union([onNaN, onStall, threshold.required({ points: true })]))
      .max(MAX_RULES)
      .optional(),
  }),
  'runs.startDemo': nothing,
  /** Without `host`, the source may be written HOST:PATH. `regroups` makes one run of those that are one job. */
  'runs.add': z.object({
    source: text,
    host: host.optional(),
    facts: facts.optional(),
    project: project.optional(),
    regroups: z.boolean().optional(),
  }),
  /** Adds a file, or the files of a folder, to a run. */
  'runs.watch': z.object({ run, path: word }),
  /** Takes a file out of a run for good, with what was read from it. The file itself stays. */
  'runs.unwatch': z.object({ run, path: word }),
  /** Takes up the offer in a run's `regrouping`. */
  'runs.regroup': z.object({ run }),
  /** Fails every `runs.add` that is still searching its folder or unpacking its zip. */
  'runs.stopSearching': nothing,
  'runs.stop': z.object({ run, graceSeconds: z.number().nonnegative().optional() }),
  /** `place` counts from 1. */
  'queue.move': z.object({ run, place: count.min(1) }),
  'runs.remove': z.object({ run }),
  'runs.label': z.object({
    changes: z.array(
      z.object({
        run,
        name: text.trim().min(1, 'A run needs a name.').max(MAX_NAME_LENGTH).optional(),
        tags: tags.optional(),
        /** Unlike `tags`, these leave what another client has just changed. */
        addedTags: tags.optional(),
        removedTags: z.array(z.string()).optional(),
        notes: text.optional(),
        color: count.optional(),
        archived: z.boolean().optional(),
        /** Null or nothing typed means the one that follows from its folder. */
        project: project.nullable().optional(),
      }),
    ),
  }),
  /** Moves runs to the Trash, from which `runs.restore` takes them. `runs.remove` is for good. */
  'runs.delete': z.object({ runs }),
  'runs.restore': z.object({ runs }),
  /** The run that trained last, or `into`, takes the others as its earlier attempts. */
  'runs.join': z.object({ runs: runs.min(2), into: run.optional() }),
  'runs.unjoin': z.object({ run, earlier: runs }),
  /** `attempt` counts from 1. The last attempt keeps the run's source, so there the others leave. */
  'runs.split': z.object({ run, attempt: count.min(1) }),
  /** The run's upload is complete and will not grow, however recent its last line. */
  'runs.endInput': z.object({ run }),
  /** Removes runs of the Trash for good, by their ids. */
  'trash.remove': z.object({ runs }),
  /** Ends every `trash.remove` after the run that it is at. The other runs stay in the Trash. */
  'trash.stopRemoving': nothing,
  /** Answers with the layout as it was before. */
  'layouts.change': z.object({ project, change: layoutChange }),
  /** Saves which way is better for a metric. */
  'metrics.direct': z.object({ metric: word, direction: z.enum(DIRECTIONS) }),
  /** Media that no longer fit are thinned, and those that fit now are fetched again. */
  'media.setBudget': z.object({ run, bytes: count }),
  'uploads.append': z.object({
    upload,
    name: word,
    base64: z.base64(),
  }),
  'uploads.discard': z.object({ upload }),
  'series.adjust': z.object({
    run,
    key: word,
    role: z.enum(ROLES).optional(),
    hidden: z.boolean().optional(),
  }),
  /** `run` is read again. `readAs` is the series that the number already gives, whose name it keeps. */
  'corrections.set': z.object({
    run,
    ...slot,
    use: z.enum(CORRECTED_USES),
    template: text.max(2000),
    name: text.trim().min(1).max(80).optional(),
    readAs: word.optional(),
  }),
  'corrections.remove': z.object({ run: run.optional(), ...slot }),
  'patterns.add': z.object({ run, pattern }),
  /** `run` is read again without it; other runs keep their points. */
  'patterns.remove': z.object({ run: run.optional(), name: word }),
  'rules.add': z.discriminatedUnion('kind', [
    threshold.extend(ruleScope),
    onNaN.extend(ruleScope),
    onStall.extend(ruleScope),
  ]),
  'rules.remove': z.object({ rule: count }),
  'folders.unwatch': z.object({ host, path: word }),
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
  'hosts.followPane': z.object({ host, pane: z.string().regex(/^%\d+$/) }),
  /** Fails whatever waits for a host that has not answered for this long. */
  'hosts.giveUpIfSilent': z.object({ seconds: z.number().nonnegative() }),
  /** A saved tunnel opens again with the app. */
  'tunnels.open': z.object({
    host,
    port,
    node: word.optional(),
    localPort: port.optional(),
    isSaved: z.boolean().optional(),
  }),
  'tunnels.close': z.object({ localPort: port }),
  /** `scheduler` is `hf`, or a host that has Slurm. Without `refreshes`, a recent answer will do. */
  'jobs.watch': z.object({ scheduler: host, refreshes: z.boolean().optional() }),
  'jobs.forget': z.object({ scheduler: host }),
  'jobs.track': z.object({ scheduler: host, batch: word, yaml: z.string().max(8 * 1024 ** 2) }),
  'jobs.cancel': z.object({ scheduler: host, jobs: z.array(word).min(1) }),
  /** The same request after one whose answer was lost does not submit again. */
  'jobs.submit': z.object({
    host,
    script: word,
    scriptArguments: z.array(argument).optional(),
    options: z.array(argument).optional(),
    ...launch,
  }),
  /** The host sends a test, and from then on is given the webhooks' URLs with each run. */
  'alerts.allowHost': z.object({ host, silenceSeconds: count.min(1).optional() }),
  'alerts.denyHost': z.object({ host }),
  /** The alerts that no page has shown. Each is handed out once. */
  'alerts.takeUnseen': nothing,
  /** The user has seen the run end, so the digest of missed news leaves it out. */
  'alerts.noteWatched': z.object({ run: id }),
  /** Without `kind`, it is guessed from the URL. */
  'webhooks.add': z.object({ url: text, kind: z.enum(WEBHOOK_KINDS).optional() }),
  'webhooks.change': z.object({ id: word, kind: z.enum(WEBHOOK_KINDS) }),
  'webhooks.remove': z.object({ id: word }),
  'webhooks.test': z.object({ id: word }),
  'settings.change': z.object({
    theme: z.enum(THEMES).optional(),
    mutedAlerts: z.array(z.enum(ALERT_KINDS)).optional(),
    keepsWatching: z.boolean().optional(),
    startsAtLogin: z.boolean().optional(),
    backsUp: z.boolean().optional(),
    price: z.number().nonnegative().nullable().optional(),
  }),
  'catalog.backUp': z.object({ isRolling: z.boolean().optional() }),
  /** Fails every `catalog.backUp` that an app is still working on. */
  'catalog.stopBackup': nothing,
  /** Sets a troubled catalog aside, for a backup or else for a new one. */
  'catalog.replace': z.object({ backup: word.optional() }),
  /** Like `catalog.replace`, but for any catalog and any backup file. */
  'catalog.restore': z.object({ backup: word.optional() }),
  'preferences.set': z.object({ key: word, value: z.json() }),
  /** Sets some fields of a preference, and leaves those that another window has set. */
  'preferences.change': z.object({ key: word, fields: z.record(z.string(), z.json()) }),
  /** A null view forgets the name. The views are the field `views` of the preference `table`. */
  'views.save': z.object({ name: word.max(60), view: z.json() }),
}

export const requests = { ...queries, ...otherReads, ...changes }

export type RequestName = keyof typeof requests
export type QueryName = keyof typeof queries
/** A read can be sent again at any time. */
export type ReadName = Exclude<RequestName, keyof typeof changes>
export type Payload<Name extends RequestName> = z.infer<(typeof requests)[Name]>

export const isRequest = (name: unknown): name is RequestName =>
  typeof name === 'string' && Object.hasOwn(requests, name)

export const isQuery = (name: RequestName): name is QueryName => name in queries
