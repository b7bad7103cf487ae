// Brings values of different trainers to one unit.
import type { SeriesSummary } from '@shared/model'
import { metricName } from '../../model/roles'

const SIZES: Map<string, number>[] = [
  new Map(Object.entries({ us: 1e-6, µs: 1e-6, ms: 1e-3, s: 1, sec: 1, min: 60, h: 3600 })),
  new Map(
    Object.entries({ B: 1, kB: 1e3, MB: 1e6, GB: 1e9, KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30 }),
  ),
  new Map(Object.entries({ '%': 0.01, share: 1 })),
]

const BOUNDED_SCORE = /\b(f1|auc|auroc|precision|recall|m?iou|m?io u|dice|rouge\w*)\b/

/** Accuracies, MFU and scores such as F1 come as shares or as percentages, mostly without saying which. */
export function unitOf({ unit, role, key, max }: SeriesSummary): string | null {
  if (unit) return unit
  const isScore = role === 'other' && (max ?? 0) <= 100 && BOUNDED_SCORE.test(metricName(key))
  if (role === 'accuracy' || role === 'mfu' || isScore) return (max ?? 0) > 1 ? '%' : 'share'
  return role === 'step_time' ? (/(?<![a-z])(ms|s|sec)(?![a-z])/i.exec(key)?.[1] ?? null) : null
}

export function factorBetween(from: string | null, to: string | null): number {
  const sizes = SIZES.find((family) => family.has(from ?? '') && family.has(to ?? ''))
  return sizes ? sizes.get(from!)! / sizes.get(to!)! : 1
}
