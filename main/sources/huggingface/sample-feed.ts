// Copies a running job's hardware metrics to its spool. The Hub keeps no history of them.
import { appendFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as pause } from 'node:timers/promises'
import { isObject } from '../../formats/structured/json'
import { RUN_FILES } from '../../hosts/run-folder'
import { backoffMs } from '../../model/backoff'
import { readEvents, type HubEvent } from './event-stream'
import type { HubClient } from './hub-client'

const FIRST_MINUTE_MS = 60_000
const EARLY_GAP_MS = 500
const GAP_MS = 5000
const BACKOFF = { firstMs: 2000, longestMs: 60_000 }

const numberOf = (value: unknown) => (typeof value === 'number' ? value : null)

/** A line of `samples.jsonl`. The Hub's percentage is taken to be of all the job's cores. */
export function sampleOf(event: HubEvent, t: number): object | null {
  const percent = numberOf(event.cpu_usage_pct)
  const cores = (numberOf(event.cpu_millicores) ?? 1000) / 1000
  const rss = numberOf(event.memory_used_bytes)
  const gpus = Object.entries(isObject(event.gpus) ? event.gpus : {}).flatMap(([id, gpu]) =>
    isObject(gpu)
      ? {
          id,
          busy: numberOf(gpu.utilization),
          memory: numberOf(gpu.memory_used_bytes),
          memoryTotal: numberOf(gpu.memory_total_bytes),
        }
      : [],
  )
  if (percent === null && rss === null && gpus.length === 0) return null
  const cpu = percent === null ? null : Math.round(percent * cores * 10) / 10
  return { t, cpu, rss, ...(gpus.length > 0 && { gpus }) }
}

/** Samples until the returned function is called. */
export function feedSamples(
  client: HubClient,
  jobId: string,
  folder: string,
  startedAt: number | null,
): () => void {
  const closing = new AbortController()
  const { signal } = closing
  const path = join(folder, RUN_FILES.samples)
  const earlyUntil = (startedAt ?? 0) + FIRST_MINUTE_MS
  let lastAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0
  let retries = 0

  function onEvents(events: HubEvent[]): void {
    const now = Date.now()
    const sample = events.map((event) => sampleOf(event, now)).findLast(Boolean)
    if (!sample || Math.abs(now - lastAt) < (now < earlyUntil ? EARLY_GAP_MS : GAP_MS)) return
    appendFileSync(path, `${JSON.stringify(sample)}\n`)
    lastAt = now
    retries = 0
  }

  async function keepConnecting(): Promise<void> {
    while (!signal.aborted) {
      // No failure is worth telling: 500 is how the Hub says that the job has ended.
      await readEvents(client, `/api/jobs/${jobId}/metrics`, signal, { onEvents }).catch(() => {})
      await pause(backoffMs(BACKOFF, retries++), null, { signal }).catch(() => {})
    }
  }

  void keepConnecting()
  return () => closing.abort()
}
