// The user's arrangement of runs: labels, facts, joins and splits.
import type { Handlers } from '@shared/contract'
import { UsageError } from '@shared/errors'
import { parseFact } from '@shared/facts'
import { isLive } from '@shared/model'
import type { Catalog } from '../../catalog/catalog'
import { stepsOfAttempts } from '../../insight/series/attempts'
import { ranDuring } from '../../insight/series/joins'
import { editedTags } from '../../model/labels'
import type { RunRecord } from '../../model/run'
import { changeChoices } from '../runs/status'
import { viewOf } from '../runs/stored-run'

type Curating = Pick<
  Handlers,
  'runs.label' | 'runs.stateFact' | 'runs.join' | 'runs.unjoin' | 'runs.split'
>

export function editingHandlers(
  catalog: Catalog,
  catchUp: (id: string) => Promise<void>,
): Curating {
  const { database, runs } = catalog

  /** A resume starts at a later step. Between runs that start alike, the clock decides. */
  function inOrderOfTraining(records: RunRecord[], last?: string): RunRecord[] {
    // A process knows the true ending of the files that were written while it ran.
    const isAround = (record: RunRecord) =>
      records.every((other) => other === record || ranDuring(other, record))
    const placed = records.map((record) => ({
      record,
      step: stepsOfAttempts(viewOf(catalog, record).attempts()[0] ?? []).firstStep ?? 0,
      time: record.summary.startedAt ?? record.summary.updatedAt ?? record.summary.addedAt,
      lateness: record.summary.id === last ? 2 : Number(record.summary.canStop || isAround(record)),
    }))
    placed.sort((a, b) => a.lateness - b.lateness || a.step - b.step || a.time - b.time)
    return placed.map(({ record }) => record)
  }

  function unjoin(record: RunRecord, ids: string[]): void {
    const { joined = [] } = record.choices
    for (const id of joined.filter((one) => ids.includes(one))) runs.setStanding(id, 'listed')
    const wasUnjoined =
      record.choices.wasUnjoined || joined.some((id) => ids.includes(id)) || undefined
    changeChoices(catalog, record, {
      joined: joined.filter((id) => !ids.includes(id)),
      wasUnjoined,
    })
  }

  return {
    'runs.label': ({ changes }) =>
      database.write(() => {
        for (const { run, tags, addedTags, removedTags, project, ...labels } of changes) {
          const { summary, choices } = runs.resolve(run)
          const isRenamed = labels.name !== undefined && labels.name !== summary.name
          if (isRenamed && choices.originalName === undefined)
            runs.saveChoices(summary.id, { ...choices, originalName: summary.name })
          const changesTags = tags ?? addedTags ?? removedTags
          runs.saveLabels(summary.id, {
            ...labels,
            project: project === '' ? null : project,
            tags: changesTags && editedTags(summary.tags, { tags, addedTags, removedTags }),
          })
        }
        return null
      }),

    'runs.stateFact': ({ run, key, value }) =>
      database.write(() => {
        const record = runs.resolve(run)
        const facts = {
          ...record.choices.facts,
          [key]: value === null ? undefined : parseFact(key, value),
        }
        changeChoices(catalog, record, { facts })
        return null
      }),

    'runs.join': ({ runs: references, into }) =>
      database.write(() => {
        const earlier = inOrderOfTraining(
          references.map((run) => runs.resolve(run)),
          into,
        )
        const ids = earlier.map(({ summary }) => summary.id)
        if (new Set(ids).size < ids.length)
          throw new UsageError('A run cannot be joined to itself.')
        const last = earlier.pop()!
        const running = earlier.find(({ summary }) => isLive(summary.state) && summary.canStop)
        if (running)
          throw new UsageError(
            `${running.summary.name} is still running, so it is no earlier attempt.`,
          )
        ids.pop()
        for (const id of ids) runs.setStanding(id, 'joined')
        changeChoices(catalog, last, { joined: [...ids, ...(last.choices.joined ?? [])] })
        return { run: last.summary.id, earlier: ids }
      }),

    'runs.unjoin': ({ run, earlier }) =>
      database.write(() => {
        unjoin(runs.resolve(run), earlier)
        return null
      }),

    async 'runs.split'({ run, attempt }) {
      const { copyAttempts } = await import('../runs/attempt-copy')
      const ids = database.write(() => {
        const record = runs.resolve(run)
        const view = viewOf(catalog, record)
        const attempts = view.attempts()
        if (attempts.length < 2 || attempt > attempts.length)
          throw new UsageError(`${record.summary.name} has no attempt ${attempt} to split off.`)
        const leaving = attempt < attempts.length ? [attempts[attempt - 1]!] : attempts.slice(0, -1)
        const joined = [
          ...new Set(leaving.flatMap((one) => view.joinedRunOf(one)?.summary.id ?? [])),
        ]
        const own = leaving.filter((one) => !view.joinedRunOf(one))
        unjoin(record, joined)
        if (own.length === 0) return joined

        const numbers = own.map((one) => attempts.indexOf(one) + 1)
        const label =
          own.length === 1 ? `attempt ${numbers[0]}` : `attempts ${numbers[0]} to ${numbers.at(-1)}`
        const copy = copyAttempts(catalog, record, own.flat(), `${record.summary.name} (${label})`)
        const gone = own
          .flat()
          .map(({ stream, number }) => ({ stream: stream.id, attempt: number }))
        const splitOff = [...(record.choices.splitOff ?? []), ...gone]
        changeChoices(catalog, runs.get(record.summary.id)!, { splitOff })
        return [...joined, copy]
      })
      for (const id of ids) await catchUp(id)
      return ids
    },
  }
}
