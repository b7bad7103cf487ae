// Which series a rule's metric stands for.
import type { RunView } from '../run-view'
import type { Metric } from '../series/metrics'

/** `Loss` is `loss`, and `gradnorm` is `grad_norm`. */
const spelling = (name: string) => name.toLowerCase().replace(/[\s_./-]/g, '')

/** `*` stands for any text, slashes too. */
function fitsWildcard(pattern: string, key: string): boolean {
  const [first, ...parts] = pattern.split('*')
  const last = parts.pop()!
  if (!key.startsWith(first!)) return false
  let at = first!.length
  for (const part of parts) {
    const found = key.indexOf(part, at)
    if (found < 0) return false
    at = found + part.length
  }
  return key.slice(at).endsWith(last)
}

/** A key, or else a role for the series that leads it; spelt exactly, or else nearly. */
export function metricsOfRule({ metrics, system }: RunView, name: string): Metric[] {
  const all = [...metrics, ...system]
  const exact = all.find(({ key }) => key === name) ?? metrics.find(({ role }) => role === name)
  if (exact) return [exact]
  if (name.includes('*'))
    return all.filter(
      ({ key, hidden }) => !hidden && fitsWildcard(name.toLowerCase(), key.toLowerCase()),
    )
  const wanted = spelling(name)
  const near =
    all.find(({ key }) => spelling(key) === wanted) ??
    metrics.find(({ role }) => spelling(role) === wanted)
  return near ? [near] : []
}

/** Keys to suggest for a name that matches none: those that hold it, or that it holds. */
export function similarKeys({ metrics, system }: RunView, name: string): string[] {
  const wanted = spelling(name.replaceAll('*', ''))
  return [...metrics, ...system]
    .map(({ key }) => key)
    .filter((key) => spelling(key).includes(wanted) || wanted.includes(spelling(key)))
}
