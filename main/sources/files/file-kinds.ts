// What a file's or a folder's name suggests that it holds.
import type { Split } from '@shared/model'
import { splitOfWord } from '../../model/roles'

export type FileKind =
  | 'events'
  | 'mainMetrics'
  | 'metrics'
  | 'log'
  | 'config'
  | 'results'
  | 'status'
  | 'trialResults'
  | 'experiment'
  | 'wandb'
  | 'meta'
  | 'database'

/** The first that fits wins. Names are in lower case, without `.gz`. */
const FILE_KINDS: [RegExp, FileKind | null][] = [
  [
    /\.profile-empty$|^\.|^(last_session|debug|debug-internal|debug-core)\.log$|^(readme|license|requirements|merges|vocab)\b/,
    null,
  ],
  [/tfevents/, 'events'],
  [/\.wandb$/, 'wandb'],
  [/^meta\.yaml$/, 'meta'],
  [/\.(db|sqlite3?)$/, 'database'],
  [
    /^(trainer_state\.json|(metrics|results|progress|history|summary|log|scalars|events|trainer_log)\.(csv|tsv|jsonl)|(history|metrics|scalars|log_history)\.json)$/,
    'mainMetrics',
  ],
  [
    /^(config|hparams|args|opt|params|training_args|train_config|run_config|adapter_config)\.(json|ya?ml)$/,
    'config',
  ],
  [/^(all|train|eval|test)_results\.json$/, 'results'],
  [/^status\.json$/, 'status'],
  [/^result\.json$/, 'trialResults'],
  [/^experiment_state-.*\.json$/, 'experiment'],
  [/\.(csv|tsv|jsonl|ndjson|log\.json)$/, 'metrics'],
  [/\.(log|out|err|txt|stdout|stderr)$|^(stdout|stderr|log)$|\.[oe]\d+$/, 'log'],
]

export function kindOfFile(name: string): FileKind | null {
  const plain = name.toLowerCase().replace(/\.gz$/, '')
  return FILE_KINDS.find(([pattern]) => pattern.test(plain))?.[1] ?? null
}

/** A job's `.out` and `.err` have the same stem. */
export const stemOf = (name: string): string =>
  name
    .replace(/\.gz$/, '')
    .replace(/\.(out|err|stdout|stderr)$|\.[oe](?=\d+$)/, '')
    .replace(/^std(out|err)$/, 'std')

export const isErrorLog = (name: string): boolean => /(^|\.)(std)?err(\.gz)?$|\.e\d+$/.test(name)

export const isCheckpoint = (name: string): boolean =>
  /^(tmp-)?(checkpoints?|ckpts?)([-_]?\d+)?$|^global_step\d+$|^finetrainers_step_\d+$/i.test(name)

export const isNeverARun = (name: string): boolean =>
  !/^\.(trainmeter|wandb)$/.test(name) &&
  /^\.|^(node_modules|__pycache__|site-packages|venv|conda-meta)$/.test(name)

export const isDatasetFolder = (name: string): boolean =>
  /^(\w+[-_])?(data|datasets?|corpus|images|imgs|audio|videos|shards|cache|raw)([-_]\w+)?$/i.test(
    name,
  )

/** Folders whose event files belong to the run around them. */
export const isEventFolder = (name: string): boolean =>
  /^(tensorboard|tb|tb_logs|tf_logs|summaries|logs|runs|vis_data)$/i.test(name)

export const splitOfFolder = (name: string): Split | null => splitOfWord(name.toLowerCase())

const GENERIC_NAME =
  /^(train(ing)?|output|out|log|logs|stdout|stderr|nohup|metrics|results|progress|history|trainer_state|events|files|main|run|(version|seed|fold|run|trial)[-_]?\d+|\d+)$/i

/** What Lightning's loggers and a `SummaryWriter` call their folders. */
const BY_A_LOGGER = /^version_\d+$|^[A-Z][a-z]{2}\d\d_\d\d-\d\d-\d\d_/
const OF_A_LOGGER = /^(csv|tb|tensorboard|runs)$/i

/** The folder that Stepwatch makes for an upload or an archive. */
const IMPORT_ID = /^[0-9a-f]{8,32}$/

/**
 * A run's name: the last part of its path, after its parent folder's name if it is generic, as
 * `train.log` is.
 */
export function nameOfRun(names: string[]): string {
  const last = names.at(-1) ?? 'run'
  const stem = last.startsWith('events.out.tfevents')
    ? 'events'
    : stemOf(last).replace(/\.(log|txt|csv|tsv|jsonl?|tfevents)$/i, '')
  const isImported = names.at(-3) === 'imports' && IMPORT_ID.test(names.at(-2)!)
  if (isImported || !(GENERIC_NAME.test(stem) || BY_A_LOGGER.test(stem))) return stem || last
  const parents = names.slice(
    OF_A_LOGGER.test(names.at(-2) ?? '') && BY_A_LOGGER.test(stem) ? -3 : -2,
    -1,
  )
  return [...parents, stem].filter(Boolean).join('/')
}
