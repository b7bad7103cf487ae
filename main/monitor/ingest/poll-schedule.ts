/** Spaces out the looks at things that rarely change: the longer one has been still, the rarer. */
export class PollSchedule {
  private readonly dueAt = new Map<string, number>()

  /** The pause is `share` of the time for which a thing has been still, up to `longestMs`. */
  constructor(
    private readonly share: number,
    private readonly longestMs: number,
  ) {}

  isDue(key: string): boolean {
    return performance.now() >= (this.dueAt.get(key) ?? 0)
  }

  looked(key: string, changedAt: number): void {
    // A time in the future comes from a wrong clock, and must not mean "for ever fresh".
    const stillMs = Math.abs(Date.now() - changedAt)
    this.dueAt.set(key, performance.now() + Math.min(stillMs * this.share, this.longestMs))
  }

  forget(key: string): void {
    this.dueAt.delete(key)
  }
}
