// The `status.json` of dragonfarm and of VideoModelStudio.
import type { RunState } from '@shared/model'
import { redactAndCut } from '../../model/secrets/redaction'
import type { FormatReader } from '../format'
import { isObject, parseJson } from './json'

const STATES = new Map<string, [RunState, phase?: string]>([
  ['queued', ['queued']],
  ['bundled', ['queued', 'Waiting for a cloud GPU']],
  ['running', ['running']],
  ['training', ['running']],
  ['paused', ['running', 'Paused']],
  ['succeeded', ['succeeded']],
  ['completed', ['succeeded']],
  ['failed', ['failed']],
  ['error', ['failed']],
  ['cancelled', ['cancelled']],
  ['stopped', ['cancelled']],
])
const RESULTS = ['eval_loss', 'perplexity', 'pref_accuracy', 'reward_margin', 'reward_mean']

export const statusFile: FormatReader<null> = {
  start: () => null,
  read(_state, bytes, _offset, recorder) {
    const status = parseJson(bytes.toString())
    // Caught half written, the file's last word stands until the next read.
    if (!isObject(status)) return bytes.length
    const { digest } = recorder
    const number = (name: string) => (typeof status[name] === 'number' ? status[name] : null)
    const text = (name: string) => (typeof status[name] === 'string' ? status[name] : null)
    const [state, phase = null] = STATES.get(text('state') ?? text('status') ?? '') ?? ['unknown']
    const error = text('error') ?? text('message')

    digest.claim = {
      state,
      phase,
      error: error && redactAndCut(error.trim().split('\n')[0]!, 400),
      ending: text('error_code') === 'OUT_OF_MEMORY' ? 'cuda_oom' : null,
      exitStatus: number('exit_status'),
      pid: number('pid'),
    }
    digest.progress.totalSteps = number('total_steps')
    digest.firstTime = Date.parse(text('started_at') ?? '') || null
    digest.lastTime = Date.parse(text('finished_at') ?? '') || null
    digest.results = {}
    for (const name of RESULTS) if (number(name) !== null) recorder.result(name, number(name)!)
    digest.facts = {
      params: number('total_params') ?? undefined,
      gpu: text('device_name') ?? undefined,
      precision: text('dtype') ?? undefined,
    }
    return bytes.length
  },
}
