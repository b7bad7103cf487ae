// Places the numbers that the user has taught: by a correction, or by a pattern.
import { compilePattern, type CompiledPattern } from '@shared/patterns'
import { splitOf } from '../../model/roles'
import type { ReadLine } from '../evidence/read-line'
import { hasPosition, type Origin } from '../placement/record'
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
   * Takes the corrected metrics out of a line that may not be read as a curve, and returns how to
   * place them once the rest of it has moved the position.
   */
  takeFrom({ taught, record, template, verdict }: ReadLine, origin: Origin): (() => void) | null {
    if (taught.length === 0) return null
    const readings = record.readings.filter(({ isTaught }) => isTaught)
    for (const { key } of readings) this.remember(key)
    const isCurve = (verdict?.line ?? (template.isFamiliar && 'curve')) === 'curve'
    if (isCurve && hasPosition(record)) return null

    record.readings = record.readings.filter(({ isTaught }) => !isTaught)
    // A line that is left without a metric would lose its step.
    if (record.readings.length === 0 && template.startsWithPosition && verdict?.line !== 'noise')
      return () => this.placer.place({ ...record, readings }, origin)
    return () => this.placer.placeAside(readings, origin, record.rank, 'keep')
  }
}
