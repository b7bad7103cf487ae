// A trial of Ray Tune has its results three times. Its state is in the experiment's folder above.
import type { RunState } from '@shared/model'
import { MAX_DOCUMENT_BYTES } from '../../../formats/limits'
import { isObject, parseJson } from '../../../formats/structured/json'
import { readSmallFile, type Host } from '../../../hosts/host'
import { claimOfState } from '../../../model/digest'
import { redactAndCut } from '../../../model/secrets/redaction'
import type { Naming } from '../../../model/stream'
import type { Detector, Folder } from './detector'

const NAMING: Naming = {
  strip: 'ray/tune/',
  omit: ['config', 'done', 'should_checkpoint', 'iterations_since_restore', 'time_since_restore'],
}
/** A trial that is said to run may have been killed since, so only its files can tell. */
const STATES = new Map<unknown, RunState>([
  ['TERMINATED', 'succeeded'],
  ['ERROR', 'failed'],
])
/** `train_5ce27_00001`, before its settings and its time. */
const TRIAL_NAME = /^.+?_(?:[\da-f]{5}_\d{5}|[\da-f]{8})(?=_)/

interface Experiment {
  states: Map<unknown, RunState | undefined>
  objective?: string
}

/** All trials ask for the same file, so the last one read on each host is kept. */
const lastRead = new WeakMap<Host, { version: string; experiment: Promise<Experiment> }>()

function parseExperiment(text: string | null): Experiment {
  const document = parseJson(text ?? '')
  const { trial_data: pairs, runner_data: runner } = isObject(document) ? document : {}
  const trials = (Array.isArray(pairs) ? pairs : [])
    .map((pair) => parseJson(String(Array.isArray(pair) ? pair[0] : pair)))
    .filter(isObject)
  const metric = isObject(runner) ? runner._metric : null
  return {
    states: new Map(trials.map((one) => [one.relative_logdir, STATES.get(one.status)])),
    objective: typeof metric === 'string' ? metric : undefined,
  }
}

async function experimentOf({ path, reader }: Folder): Promise<Experiment | null> {
  const { host } = reader
  const parent = host.paths.dirname(path)
  const newest = (await reader.list(parent)).files('experiment').at(-1)
  const file = newest && host.paths.join(parent, newest.name)
  const info = file && (await host.stat(file))
  if (!info) return null
  const version = `${file} ${info.size} ${info.modifiedAt}`
  if (lastRead.get(host)?.version !== version) {
    const experiment = readSmallFile(host, file, 0, MAX_DOCUMENT_BYTES).then(parseExperiment)
    lastRead.set(host, { version, experiment })
    experiment.catch(() => lastRead.delete(host))
  }
  return lastRead.get(host)!.experiment
}

/** The last line of the trial's traceback. */
async function errorOf({ path, reader: { host } }: Folder): Promise<string | null> {
  const text = await readSmallFile(host, host.paths.join(path, 'error.txt'))
  return text ? redactAndCut(text.trim().split('\n').at(-1)!, 400) : null
}

export const rayTune: Detector = async (folder) => {
  const { path, listing, reader } = folder
  const results = listing.files('trialResults')
  if (results.length === 0 || !listing.files('config').some(({ name }) => name === 'params.json'))
    return null
  const start = await readSmallFile(
    reader.host,
    reader.host.paths.join(path, results[0]!.name),
    0,
    16_384,
  )
  if (!start?.includes('"training_iteration"')) return null

  const name = reader.host.paths.basename(path)
  const experiment = await experimentOf(folder)
  const state = experiment?.states.get(name)
  const error = state === 'failed' ? await errorOf(folder) : null
  const tables = listing.files('mainMetrics', 'events')
  const streams = [
    ...(await reader.streams(path, results)).map((one) => ({
      ...one,
      format: 'jsonl',
      keepsText: true,
    })),
    ...(await reader.streams(path, tables)),
  ]
  return {
    streams: streams.map((stream) => ({ ...stream, naming: NAMING })),
    name: TRIAL_NAME.exec(name)?.[0],
    isOneJob: true,
    ignored: /^error\.txt$/,
    report: { claim: state && { ...claimOfState(state), error }, objective: experiment?.objective },
  }
}
