// A run's facts, gathered from its log, its configs, its samples, its scheduler and its user.
import { FACT_KEYS, type Fact, type FactKey, type FactValues, type Setting } from '@shared/model'
import type { Stream } from '../../model/stream'
import { settingsOfCommand } from '../settings/from-command'
import { configsLast, findSetting } from '../settings/settings'

export type Facts = Partial<Record<FactKey, Fact>>
type Settings = Record<string, Setting>

const GPU_COUNT = /^(n|num) gpus?$/
const NUMBERS_IN_SETTINGS: Partial<Record<FactKey, RegExp[]>> = {
  params: [/^(total|n|num) (params|parameters)$/],
  tokens_per_step: [/^tokens per (step|iter|iteration|batch)$/],
  layers: [/^(n|num) (hidden )?layers?$/],
  heads: [/^(n|num) (attention )?heads?$/],
  head_dim: [/^head dim$/, /^kv channels$/],
  seq_len: [/^(seq|sequence) (len|length)( t)?$/, /^block size$/, /^max seq (len|length)$/],
  gpus: [/^(ddp )?world size$/, GPU_COUNT, /^num processes$/],
}
const WIDTH = [/^(hidden size|n embd|d model)$/]
const WHOLE_BATCH = [/^total train batch size/, /^(global|total|effective) (train )?batch size$/]
/** A batch that is this large is counted in tokens already. */
const MAX_SEQUENCES = 65_536

/** Null for a word that names no precision. */
export function precisionOf(text: string): string | null {
  const word = text.toLowerCase().replace(/^torch\./, '')
  if (/^(bf16|bfloat16)/.test(word)) return 'bf16'
  if (/^(fp16|float16|half|16)\b/.test(word)) return 'fp16'
  if (/^(fp8|float8)/.test(word)) return 'fp8'
  if (word.startsWith('tf32')) return 'tf32'
  return /^(fp32|float32|32)\b/.test(word) ? 'fp32' : null
}

function precisionIn(settings: Settings): [name: string, value: string] | undefined {
  const stated = Object.entries(settings).flatMap(([name, value]): [string, string][] => {
    const last = name.split('.').at(-1)!
    const isNamed = /^((mixed|amp|compute)[_-])?(precision|dtype)$/i.test(last)
    const precision = isNamed
      ? precisionOf(String(value))
      : value === true && /^(bf16|fp16|fp8|tf32)$/.test(last)
        ? last
        : null
    return precision ? [[name, precision]] : []
  })
  // Under mixed precision the weights stay in 32 bits, but the matrix products do not.
  const width = ([, value]: [string, string]) =>
    Number(/\d+/.exec(value)![0]) + Number(value === 'fp32')
  return stated.sort((a, b) => width(a) - width(b))[0]
}

function factsInSettings(settings: Settings, source: Fact['source']): Facts {
  const facts: Facts = {}
  const note = (key: FactKey, found: [string, number | string] | undefined) => {
    if (found) facts[key] = { value: found[1], source, detail: found[0] }
  }
  for (const key of FACT_KEYS) note(key, findSetting(settings, NUMBERS_IN_SETTINGS[key] ?? []))
  note('precision', precisionIn(settings))

  const perNode = findSetting(settings, [/^nproc per node$/])
  const nodes = findSetting(settings, [/^(nnodes|num nodes)$/])
  if (perNode && !facts.gpus)
    note('gpus', [perNode[0] + (nodes ? ` × ${nodes[0]}` : ''), perNode[1] * (nodes?.[1] ?? 1)])
  return facts
}

/** What follows from other facts and settings, such as a head's size from the model's width. */
function addImplied(facts: Facts, settings: Settings): void {
  const { heads, seq_len: length } = facts
  const width = findSetting(settings, WIDTH)
  if (width && heads && width[1] % Number(heads.value) === 0)
    facts.head_dim ??= {
      value: width[1] / Number(heads.value),
      source: 'config',
      detail: `${width[0]} ÷ heads`,
    }
  const batch = findSetting(settings, WHOLE_BATCH)
  if (!batch || !length) return
  facts.tokens_per_step ??=
    batch[1] >= MAX_SEQUENCES
      ? { value: batch[1], source: 'config', detail: batch[0] }
      : {
          value: batch[1] * Number(length.value),
          source: 'config',
          detail: `${batch[0]} × sequence length`,
        }
}

const SAYS_CPU =
  /^((device(.type)?|accelerator)=cpu|(use.cpu|no.cuda|cpu)=true|_?n(um)?.gpus?=0|cuda_visible_devices=(-1)?)$/i
const SAYS_GPU = /^((device(.type)?|accelerator)=(cuda|gpu).*|.*backend=nccl)$/i
const HINTS_AT_CPU = /backend=gloo$/i

/** A launcher counts processes, which are GPUs only if the run uses any. */
function usesGpus({ streams, settings, isWatched }: FactSources, hasSeenGpu: boolean): boolean {
  const stated = Object.entries(settings).map(
    ([name, value]) => `${name.split('.').at(-1)}=${value}`,
  )
  const says = (pattern: RegExp) => stated.some((setting) => pattern.test(setting))
  // A config may name the CPU for one part of the work, as for an offloaded optimizer.
  if (hasSeenGpu || says(SAYS_GPU)) return true
  if (says(SAYS_CPU)) return false
  const isDoubtful =
    isWatched || says(HINTS_AT_CPU) || streams.some(({ digest }) => digest.hintsAtCpu)
  return !isDoubtful || !!findSetting(settings, [GPU_COUNT])
}

export interface FactSources {
  streams: Stream[]
  command: string[]
  settings: Settings
  sampled: FactValues
  /** The run has samples or a scheduler's report, which would show a GPU if it used one. */
  isWatched: boolean
  scheduled: FactValues
  stated: FactValues
  defaults: FactValues
}

/** Precedence: the user, then samples and the scheduler, then a config, then the log. */
export function factsOfRun(sources: FactSources): Facts {
  const { streams, command, settings, sampled, scheduled, stated, defaults } = sources
  const facts: Facts = {}
  const learn = (source: Fact['source'], values: FactValues) => {
    for (const key of FACT_KEYS)
      if (values[key] != null) facts[key] = { value: values[key], source }
  }
  learn('default', defaults)
  for (const { keepsText, digest } of configsLast(streams)) {
    const source = keepsText ? 'log' : 'config'
    Object.assign(facts, factsInSettings(digest.settings, source))
    learn(source, digest.facts)
  }
  Object.assign(facts, factsInSettings(settingsOfCommand(command), 'config'))
  if (facts.gpus && !usesGpus(sources, !!(facts.gpu ?? sampled.gpus ?? stated.gpu)))
    delete facts.gpus
  learn('scheduler', scheduled)
  // The samples of one node do not see the GPUs of the others.
  const seesAll = Number(sampled.gpus) >= Number(facts.gpus?.value ?? 0)
  learn('samples', seesAll ? sampled : { gpu: sampled.gpu })
  learn('user', stated)
  addImplied(facts, settings)
  return facts
}
