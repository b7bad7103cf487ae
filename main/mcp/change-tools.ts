// The tools that are offered only with --allow-changes. None of them starts or removes anything.
import { z } from 'zod'
import { DEFAULT_GRACE_SECONDS } from '@shared/model'
import { chosenRuns, summariesOf } from '../cli/choosing'
import { applyEdits } from '../cli/edit-commands'
import { waitFor } from '../cli/waiting'
import { statusOf } from './run-tools'
import { reply, run, tool, withoutEmpty } from './tool'

const MAX_EDITED = 100
const ANSWER_SECONDS = 10

export const editRuns = tool({
  name: 'edit_runs',
  title: 'Edit runs',
  description: 'Renames a run, or tags, annotates, moves or archives runs.',
  changes: true,
  input: z.strictObject({
    runs: z.array(run).min(1).max(MAX_EDITED),
    name: z.string().optional(),
    tag: z.array(z.string()).optional().describe('Tags to add'),
    untag: z.array(z.string()).optional().describe('Tags to take off'),
    notes: z.string().optional().describe('Replaces the notes'),
    project: z.string().optional(),
    archive: z.boolean().optional(),
  }),
  async answer(ask, { runs: references, ...edits }) {
    const runs = await chosenRuns(ask, references, { isStrict: true })
    await applyEdits(ask, runs, edits)
    const ids = runs.map(({ id }) => id)
    return reply(
      (await summariesOf(ask, ids)).map(({ id, name, tags, project, archived }) =>
        withoutEmpty({ id, name, tags, project, archived: archived || null }),
      ),
    )
  },
})

export const cancelRun = tool({
  name: 'cancel_run',
  title: 'Cancel a run',
  description:
    'Asks a live run to stop, and kills it if it has not after the grace period. This cannot be undone.',
  changes: true,
  input: z.strictObject({
    run,
    graceSeconds: z.number().min(0).default(DEFAULT_GRACE_SECONDS),
  }),
  async answer(ask, { run: reference, graceSeconds }, signal) {
    const { id } = (await chosenRuns(ask, [reference], { isStrict: true }))[0]!
    await ask('runs.stop', { run: id, graceSeconds })
    const [awaited] = await waitFor(ask, [id], { timeoutSeconds: ANSWER_SECONDS, signal })
    return reply({ hasEnded: awaited!.outcome === 'ended', ...statusOf(awaited!.run) })
  },
})
