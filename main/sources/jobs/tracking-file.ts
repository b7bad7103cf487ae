// A batch's tracking file: YAML with a list `jobs`, each with a `job_id` and any other keys.
import { isMap, isScalar, isSeq } from 'yaml'
import { messageOf, UsageError } from '@shared/errors'
import type { Tracking } from '@shared/jobs'
import type { Setting } from '@shared/model'
import { YamlDocument } from '../../formats/structured/yaml'
import { redactSetting } from '../../model/secrets/redaction'

const MAX_JOBS = 10_000
const MAX_DEPTH = 4

function flatten(value: unknown, name: string, depth: number): [string, Setting][] {
  const isGroup = typeof value === 'object' && value !== null
  if (!isGroup) return [[name, redactSetting(name, (value ?? null) as Setting)]]
  if (Array.isArray(value) || depth === MAX_DEPTH)
    return [[name, redactSetting(name, JSON.stringify(value))]]
  return Object.entries(value).flatMap(([key, inner]) =>
    flatten(inner, name ? `${name}.${key}` : key, depth + 1),
  )
}

/** Returns what it says of each job, by the job's id. */
export function readTrackingFile(text: string, batch: string): Map<string, Tracking['settings']> {
  function parsed<Result>(parse: () => Result): Result {
    try {
      return parse()
    } catch (error) {
      throw new UsageError(`${batch} is not YAML that can be read: ${messageOf(error)}.`)
    }
  }
  const document = parsed(() => new YamlDocument(text))
  const list = isMap(document.root) ? document.root.get('jobs') : undefined
  if (!isSeq(list) || list.items.length === 0)
    throw new UsageError(`${batch} has no list "jobs:" with a job_id in each entry.`)
  if (list.items.length > MAX_JOBS)
    throw new UsageError(`${batch} lists more than ${MAX_JOBS} jobs.`)

  return new Map(
    list.items.map((item, index) => {
      // As it is written: read as a number, 123_4 or an id of digits with one "e" would change.
      const node = isMap(item) ? item.get('job_id', true) : undefined
      const id = isScalar(node) && node.value !== null ? (node.source ?? '').trim() : ''
      if (!isMap(item) || !/^\w[\w+/.-]*$/.test(id))
        throw new UsageError(`Entry ${index + 1} of ${batch} has no usable job_id.`)
      const { job_id: _id, ...rest } = parsed(() => document.data(item)) as Record<string, unknown>
      return [id, Object.fromEntries(flatten(rest, '', 0))]
    }),
  )
}
