// Formats numbers, durations and states, for every screen and the terminal.
import type { CatalogWork } from './catalog-trouble'
import type { HostLoad, HostState, Usage } from './hosts'
import type {
  Axis,
  DrawnAxis,
  Ending,
  Phase,
  Role,
  RunState,
  RunStatus,
  Setting,
  Value,
} from './model'

const UNKNOWN = '–'
const MAGNITUDES: [number, string][] = [
  [1e12, 'T'],
  [1e9, 'B'],
  [1e6, 'M'],
  [1e3, 'k'],
]

const significant = (value: number, digits: number): string =>
  String(Number(value.toPrecision(digits)))
const exponential = (value: number, digits: number): string =>
  value.toExponential(digits - 1).replace(/\.?0*e\+?/, 'e')

/** A measurement in about `digits` significant digits: 3.204, 1.21M, 3e-4. */
export function formatValue(value: Value | null, digits = 4): string {
  if (value === null) return UNKNOWN
  if (typeof value === 'string') return value.replace('Infinity', '∞')
  const size = Math.abs(value)
  if (size === 0) return '0'
  if (size < 1e-3 || size >= 1e15) return exponential(value, Math.max(digits - 1, 1))
  const magnitude = size >= 1e4 && MAGNITUDES.find(([factor]) => size >= factor)
  return magnitude
    ? significant(value / magnitude[0], digits) + magnitude[1]
    : significant(value, digits)
}

export function formatWithUnit(value: Value | null, unit: string | null): string {
  const number = formatValue(value)
  if (!unit || typeof value !== 'number') return number
  return unit === '%' ? `${number}%` : `${number} ${unit}`
}

/** A step or a count, in full: 13,310. Written by hand because Intl slows the CLI's start. */
export function formatCount(count: number | null): string {
  if (count === null) return UNKNOWN
  const [whole = '', decimals] = String(Number(count.toFixed(2))).split('.')
  return whole.replace(/\B(?=(\d{3})+$)/g, ',') + (decimals ? `.${decimals}` : '')
}

/** A setting keeps all its digits: 3e-4, 2,000, 0.999. */
export function formatSetting(value: Setting): string {
  if (typeof value !== 'number') return value === null ? UNKNOWN : String(value)
  if (Number.isInteger(value) && Math.abs(value) < 1e15) return formatCount(value)
  const short = Number(value.toPrecision(7))
  return Math.abs(short) < 1e-3 ? short.toExponential() : String(short)
}

/** "+29%", "−3.8%". */
export function formatChange(share: number | null): string {
  if (share === null) return UNKNOWN
  const size = Math.abs(share) * 100
  if (share >= 10) return `×${formatValue(share + 1, 2)}`
  const sign = share > 0 ? '+' : share < 0 ? '−' : ''
  return `${sign}${size >= 100 ? formatValue(size, 3) : significant(size, 2)}%`
}

export const plural = (count: number, noun: string): string =>
  `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`

/** `a, b and 3 more` */
export const namesInBrief = (names: string[], most: number): string =>
  names.slice(0, most).join(', ') +
  (names.length > most ? ` and ${formatCount(names.length - most)} more` : '')

export function formatPercent(share: number | null): string {
  return share === null ? UNKNOWN : `${Math.floor(share * 100 + 1e-9)}%`
}

/** A part of a whole. Unlike progress, it is rounded to the nearest. */
export const formatShare = (share: number): string => `${Number((share * 100).toFixed(1))}%`

export function formatDuration(seconds: number | null): string {
  if (seconds === null) return UNKNOWN
  const whole = Math.round(Math.max(0, seconds))
  const two = (part: number) => String(Math.floor(part)).padStart(2, '0')
  if (whole < 60) return `${whole}s`
  if (whole < 3600) return `${Math.floor(whole / 60)}m ${two(whole % 60)}s`
  if (whole < 86_400) return `${Math.floor(whole / 3600)}h ${two((whole % 3600) / 60)}m`
  return `${Math.floor(whole / 86_400)}d ${two((whole % 86_400) / 3600)}h`
}

/** Making a format takes a millisecond. One is good only for the zone that it was made in. */
let moments: { format: Intl.DateTimeFormat; offset: number } | undefined

export function formatMoment(time: number): string {
  const offset = new Date().getTimezoneOffset()
  if (moments?.offset !== offset) {
    const format = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' })
    moments = { format, offset }
  }
  const date = new Date(time)
  return Number.isNaN(date.getTime()) ? String(date) : moments.format.format(date)
}

export function formatAgo(time: number | null, now: number): string {
  if (time === null) return UNKNOWN
  const seconds = (now - time) / 1000
  if (seconds < 5) return 'just now'
  if (seconds < 60) return `${Math.floor(seconds)}s ago`
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m ago`
  if (seconds < 86_400) return `${Math.floor(seconds / 3600)}h ago`
  const days = Math.floor(seconds / 86_400)
  if (days >= 730) return `${Math.floor(days / 365)} years ago`
  return days === 1 ? 'yesterday' : `${days} days ago`
}

const AXIS_NAMES = new Map([
  ['step', 'Step'],
  ['epoch', 'Epoch'],
  ['time', 'Time'],
  ['tokens', 'Tokens'],
  ['flops', 'FLOPs'],
  ['point', 'Point'],
])

export const isLogAxis = (axis: DrawnAxis): boolean => axis.startsWith('log:')
export const plainAxis = (axis: DrawnAxis): Axis => axis.replace(/^log:/, '') as Axis

export const axisName = (axis: DrawnAxis): string =>
  AXIS_NAMES.get(plainAxis(axis)) ?? plainAxis(axis).slice('series:'.length)

/** "step 10,400" or "4h 01m". */
export function describeX(axis: DrawnAxis, x: number): string {
  if (isLogAxis(axis)) return describeX(plainAxis(axis), Number((10 ** x).toPrecision(12)))
  if (axis === 'time') return formatDuration(x)
  if (axis === 'tokens' || axis === 'flops')
    return `${formatValue(x, 3)} ${axis === 'flops' ? 'FLOPs' : axis}`
  return AXIS_NAMES.has(axis) ? `${axis} ${formatCount(x)}` : `${axisName(axis)} ${formatValue(x)}`
}

/** In powers of 1,024, as `nvidia-smi`, `free` and `df` count. */
export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(bytes, 1)) / 10))
  const size = bytes / 1024 ** power
  const number = size < 1000 ? significant(size, 3) : formatCount(Math.round(size))
  return `${number} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][power]}`
}

const CATALOG_PHASE_WORDS: Record<CatalogWork['phase'], string> = {
  checking: 'Checking the catalog',
  backingUp: 'Backing up the catalog',
  upgrading: 'Upgrading the catalog',
  shrinking: 'Shrinking the catalog',
  copyingBackup: 'Copying the backup',
  checkingBackup: 'Checking the backup',
}

export function describeCatalogWork({ phase, bytes, share }: CatalogWork): string {
  const words = `${CATALOG_PHASE_WORDS[phase]} (${formatBytes(bytes)})`
  return share === undefined ? `${words}…` : `${words}: ${formatPercent(share)}`
}

export const STATE_WORDS: Record<RunState, string> = {
  queued: 'Queued',
  starting: 'Starting',
  running: 'Running',
  succeeded: 'Succeeded',
  failed: 'Failed',
  cancelled: 'Cancelled',
  unknown: 'Unknown',
}

export const ENDING_WORDS: Record<Ending, string> = {
  completed: 'Completed',
  cuda_oom: 'CUDA out of memory',
  host_oom: 'Host out of memory',
  time_limit: 'Time limit',
  preempted: 'Preempted',
  cancelled: 'Cancelled',
  nccl: 'NCCL failure',
  exception: 'Error',
  nan: 'Loss became NaN',
  disk_full: 'Disk full',
  killed: 'Killed',
  node_failure: 'Node failure',
  unknown: 'No result',
}

export const HOST_STATE_WORDS: Record<HostState, string> = {
  idle: 'Not connected',
  connecting: 'Connecting',
  online: 'Online',
  offline: 'Offline',
  needsLogin: 'Needs a login',
}

/** Null where a reading is missing. */
export function describeLoad(
  load: HostLoad | null,
): Record<'cpu' | 'memory' | 'disk', string | null> {
  const { cores, cpu, memory, disk } = load ?? {}
  const used = (usage: Usage) =>
    (usage.usedBytes == null ? '' : `${formatBytes(usage.usedBytes)} of `) +
    formatBytes(usage.totalBytes)
  return {
    cpu: cores ? (cpu == null ? '' : `${formatPercent(cpu)} of `) + plural(cores, 'core') : null,
    memory: memory ? `${used(memory)} memory` : null,
    disk: disk ? `${used(disk)} disk` : null,
  }
}

export const ROLE_WORDS: Record<Role, string> = {
  train_loss: 'Train loss',
  eval_loss: 'Eval loss',
  reward: 'Reward',
  accuracy: 'Accuracy',
  grad_norm: 'Grad norm',
  lr: 'Learning rate',
  tokens_per_s: 'Tokens/s',
  step_time: 'Step time',
  mfu: "Trainer's MFU",
  other: 'Other',
}

export function describePhase({ text, done, total }: Phase): string {
  if (done === null || total === null) return text
  return `${text} ${formatValue(done)}/${formatValue(total)}`
}

/** "step 13,310 of 19,560 · epoch 2 of 3", with whatever of it is known. */
export function describePosition({
  step,
  totalSteps,
  epoch,
  totalEpochs,
}: Pick<RunStatus, 'step' | 'totalSteps' | 'epoch' | 'totalEpochs'>): string {
  const outOf = (noun: string, done: number | null, total: number | null) =>
    done === null
      ? []
      : [`${noun} ${formatCount(done)}${total === null ? '' : ` of ${formatCount(total)}`}`]
  const stepsAreEpochs =
    epoch !== null && totalSteps === totalEpochs && Math.abs((step ?? 0) - epoch) <= 1
  return [
    ...outOf('step', stepsAreEpochs ? null : step, totalSteps),
    ...outOf('epoch', epoch, totalEpochs),
  ].join(' · ')
}

/** Why a run failed, in a few words. Null where its state says it all. */
/** With what tells it from its namesakes. */
export const fullName = ({ name, label }: { name: string; label?: string }): string =>
  label ? `${name} (${label})` : name

export function describeOutcome({
  state,
  ending,
}: Pick<RunStatus, 'state' | 'ending'>): string | null {
  return state === 'failed' && ending !== null ? ENDING_WORDS[ending] : null
}

export const describeOverrun = (seconds: number): string =>
  `At this pace, training needs ${formatDuration(seconds)} more than the job's time limit leaves.`

/** When the run ended or, if that is not known, when it last wrote. */
export const lastSignOfLife = (run: RunStatus): number | null =>
  (run.state === 'unknown' ? null : run.endedAt) ?? run.updatedAt

/** A live run's clock goes on between two updates. */
export function elapsedSeconds(run: RunStatus, now: number): number | null {
  return run.state === 'running' && !run.offline && run.startedAt !== null
    ? Math.max(0, now - run.startedAt) / 1000
    : run.elapsedSeconds
}

/** Quotes words as a POSIX shell would need them. */
export function formatCommand(words: string[]): string {
  const quote = (word: string) =>
    /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`
  return words.map(quote).join(' ')
}
