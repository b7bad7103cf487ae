// The tools that find runs, explain one, and wait for one.
import { z } from 'zod'
import { describeOutcome, describePhase, formatCommand } from '@shared/display'
import type { RunDetail, SeriesSummary } from '@shared/model'
import type { Checkpoint } from '@shared/run-files'
import { select } from '../cli/choosing'
import { checkedRun, currentRun, ifWritable, latestLog, type Ask } from '../cli/client'
import { fieldsOf } from '../cli/fields'
import { forHandingOver, withIdentity } from '../cli/selection-text'
import { waitFor } from '../cli/waiting'
import { maskData, maskWithSeries } from '../model/secrets/masking'
import { lastRows } from './log-lines'
import { asLogText, limit, nextOffset, offset, reply, run, tool, withoutEmpty } from './tool'

const LOG_LINES = { ofEnding: 14, last: 5 }
const MAX_FINDINGS = 5
const MAX_KEYS = 20

export const findRuns = tool({
  name: 'find_runs',
  title: 'Find runs',
  description:
    'A table of training runs, the newest first, with their state, results and the settings that differ. ' +
    'Accuracy and MFU are shares here, and step time is in seconds. To find the best of a sweep, filter for it and sort by best.eval_loss or -best.accuracy.',
  input: z.strictObject({
    filter: z
      .string()
      .default('')
      .describe(
        'Terms that must all hold: a word of the name, state:failed, is:live, tag:sweep, project:gpt, ' +
          'lr<1e-3, best.val_loss<2. A leading minus negates one.',
      ),
    columns: z
      .array(z.string().min(1))
      .max(50)
      .optional()
      .describe(
        'Settings, metrics (their last value, or best.KEY, min.KEY, max.KEY), formulas such as "val_loss - loss", ' +
          'state, cause, step, progress, duration, started, host, project, tags, notes; or setting.* and last.*',
      ),
    sort: z
      .string()
      .min(1)
      .optional()
      .describe('A column, the lowest first; -COLUMN for the highest'),
    limit: limit(12, 200),
    offset,
  }),
  async answer(ask, { sort, ...request }) {
    await ifWritable(ask('runs.refresh', {}))
    const selected = await select(ask, { ...request, sort: sort ? [sort] : [], addsUsual: true })
    const { columns, rows, total, notes } = forHandingOver(withIdentity(selected))
    const tested = rows.flatMap(({ id, testColumns }) => (testColumns ? [[id, testColumns]] : []))
    return reply({
      total,
      columns: columns.map(({ name }) => name),
      rows: rows.map(({ cells }) => cells),
      ...withoutEmpty({
        nextOffset: nextOffset(request.offset, rows.length, total),
        ofTestSplit: Object.fromEntries(tested),
        notes,
      }),
    })
  },
})

const inBrief = ({ key, role, unit, last, min, minStep, max, maxStep, byEpoch }: SeriesSummary) => {
  const [minAt, maxAt] = byEpoch ? ['minEpoch', 'maxEpoch'] : ['minStep', 'maxStep']
  return withoutEmpty({ key, role, unit, last, min, [minAt]: minStep, max, [maxAt]: maxStep })
}

const checkpointOf = (checkpoint: Checkpoint | undefined) => {
  if (!checkpoint) return null
  const { path, step, epoch, exists, metric } = checkpoint
  return withoutEmpty({ path, step, epoch, exists, metric: metric?.key, value: metric?.value })
}

const firstOf = (names: string[]) =>
  names.length > MAX_KEYS
    ? [...names.slice(0, MAX_KEYS), `and ${names.length - MAX_KEYS} more`]
    : names

export function statusOf(detail: RunDetail) {
  const { id, name, state, ending, exitStatus, step, totalSteps, epoch, totalEpochs } = detail
  const { phase, elapsedSeconds, secondsLeft, attempts, offline, headline } = detail
  return withoutEmpty({
    id,
    name,
    state,
    ending,
    outcome: describeOutcome(detail),
    exitStatus,
    phase: phase && describePhase(phase),
    step,
    totalSteps,
    epoch,
    totalEpochs,
    attempts: attempts > 1 ? attempts : null,
    elapsedSeconds,
    secondsLeft,
    hostIsOffline: offline || null,
    metrics: headline.map(inBrief),
  })
}

async function linesOf(ask: Ask, detail: RunDetail): Promise<string[]> {
  const { evidence, state } = detail
  if (evidence && state !== 'succeeded') return maskData(evidence.lines).slice(-LOG_LINES.ofEnding)
  const log = await latestLog(ask, detail)
  return log ? lastRows(ask, log.id, LOG_LINES.last) : []
}

async function explanationOf(ask: Ask, detail: RunDetail) {
  const { findings, checkpoints, series, headline, launch, efficiency } = detail
  const others = series.filter((one) => !one.hidden && !headline.some(({ key }) => key === one.key))
  return withoutEmpty({
    ...statusOf(detail),
    ...asLogText(withoutEmpty({ cause: detail.cause, lines: await linesOf(ask, detail) })),
    findings: findings.slice(-MAX_FINDINGS).map(({ kind, step, text }) => ({ kind, step, text })),
    earlierFindings: findings.length > MAX_FINDINGS ? findings.length - MAX_FINDINGS : null,
    bestCheckpoint: checkpointOf(checkpoints.find(({ best }) => best)),
    latestCheckpoint: checkpointOf(checkpoints.find(({ latest }) => latest)),
    results: Object.fromEntries(Object.entries(detail.results).slice(0, MAX_KEYS)),
    mfu: efficiency.mfu,
    otherSeries: firstOf(others.map(({ key }) => key)),
    images: firstOf(detail.media.flatMap(({ key, kind }) => (kind === 'image' ? key : []))),
    command: launch && formatCommand(maskData(launch.command)),
    host: detail.host,
    tags: detail.tags,
    notes: detail.notes,
    warnings: firstOf(detail.warnings),
  })
}

export const explainRun = tool({
  name: 'explain_run',
  title: 'Explain a run',
  description:
    'How a run is doing or why it died: its state, the cause with its log lines, findings such as ' +
    'spikes and stalls, its leading metrics and its best checkpoint.',
  input: z.strictObject({
    run: run.default('last'),
    fields: z
      .array(z.string().min(1))
      .max(30)
      .optional()
      .describe(
        'Only these instead, such as settings, efficiency, findings, checkpoints or series.KEY',
      ),
  }),
  async answer(ask, { run: reference, fields }) {
    const detail = await checkedRun(ask, reference)
    if (!fields) return reply(await explanationOf(ask, detail))
    const cautions: string[] = []
    const picked = await fieldsOf(ask, maskWithSeries(detail), fields, (one) => cautions.push(one))
    if (cautions.length > 0) picked.cautions = cautions
    return reply(fields.some((name) => /^(cause|evidence)/.test(name)) ? asLogText(picked) : picked)
  },
})

export const waitForRun = tool({
  name: 'wait_for_run',
  title: 'Wait for a run',
  description:
    'Waits until a run ends, or until a filter holds for it. `waited` is fits, ended or timedOut; ' +
    'after a time-out, call it again.',
  input: z.strictObject({
    run: run.default('last'),
    until: z
      .string()
      .trim()
      .min(1)
      .optional()
      .describe('A filter, such as step>=1000, min.val_loss<2 or -state:queued'),
    timeoutSeconds: z.number().min(0).max(3600).default(45),
  }),
  async answer(ask, { run: reference, ...wait }, signal) {
    const { id } = await currentRun(ask, reference)
    const {
      run: detail,
      outcome,
      unknownName,
    } = (await waitFor(ask, [id], { ...wait, signal }))[0]!
    return reply({ waited: outcome, note: unknownName?.text, ...statusOf(detail) })
  },
})
