/** Exponential backoff: each pause is `factor` times the one before, up to `longestMs`. */
export interface Backoff {
  firstMs: number
  factor?: number
  longestMs: number
}

/** The pause before the next try, after `retries` earlier pauses. */
export const backoffMs = ({ firstMs, factor = 2, longestMs }: Backoff, retries: number): number =>
  Math.min(firstMs * factor ** retries, longestMs)
