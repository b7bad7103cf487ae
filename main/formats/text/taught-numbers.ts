// Places the numbers that the user has taught: by a correction, or by a pattern.
import { compilePattern, type CompiledPattern } from '@shared/patterns'
import { splitOf } from '../../model/roles'
import type { ReadLine } from '../evidence/read-line'
import type { Origin } from '../placement/record'
import type { RecordPlacer } from '../placement/record-placer'

export class TaughtNumbers {
  private readonly patterns: { name: string; pattern: CompiledPattern }[]

  constructor(private readonly placer: RecordPlacer) {
    this.patterns = placer.recorder.context.patterns.map(({ name, template }) => ({
      name,
      pattern: compilePattern(template),
    }))
  }

  get hasPatterns(): boolean {
    return this.patterns.length > 0
  }

  /** What the user asked for is never hidden as clutter. */
  remember(key: string): void {
    const { digest } = this.placer.recorder
    if (!digest.taught?.includes(key)) digest.taught = [...(digest.taught ?? []), key]
  }

  applyPatterns(text: string, rank: number | null, origin: Origin): void {
    for (const { name, pattern } of this.patterns) {
      const value = pattern.match(text)
      if (value === undefined) continue
      this.remember(name)
      const reading = { key: name, value, unit: null, split: splitOf(name) }
      const isPlaced = this.placer.stepTracker.hasMoved
      this.placer.placeAside([reading], origin, rank, isPlaced ? 'keepIfDifferent' : 'keep')
    }
  }

  /**
   * Takes the corrected metrics out of a line, and returns how to place them once the rest of the
   * line has moved the position. No rule about the rest can then drop or rename them.
   */
  takeFrom({ taught, record, slots }: ReadLine, origin: Origin): (() => void) | null {
    if (taught.length === 0) return null
    const isTaught = ({ key }: { key: string }) =>
      taught.includes(key.replace(/^(?:eval|test)\//, '')) || taught.includes(key)
    const readings = record.readings.filter(isTaught)
    for (const { key } of readings) this.remember(key)
    // A line that is left without a metric would lose its step.
    const hasOwnStep = slots.some(({ use }) => use === 'step') && record.counter !== null
    if (hasOwnStep && readings.length === record.readings.length) {
      record.readings = []
      return () => this.placer.place({ ...record, readings }, origin)
    }
    record.readings = record.readings.filter((reading) => !isTaught(reading))
    return () => this.placer.placeAside(readings, origin, record.rank, 'keep')
  }
}
