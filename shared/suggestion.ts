import { closest, distance } from 'fastest-levenshtein'

/** A sentence to append to a complaint about a name; empty if nothing is near. */
export function suggestion(typed: string, candidates: string[]): string {
  const nearest = candidates.length > 0 ? closest(typed, candidates) : ''
  const isNear = nearest !== '' && distance(typed, nearest) <= Math.max(1, typed.length / 3)
  return isNear ? ` Did you mean "${nearest}"?` : ''
}
