// The mean of a metric over the ranks that print values of their own, at the steps that all have.
import { groupBy } from '../../model/group-by'
import { COUNT, outlineOf } from '../../model/outline'
import { pointAt, PointBuffer, STRIDE, VALUE } from '../../model/points'
import { CHUNK_LENGTH, type Chunk } from '../../model/series'
import { stepAt } from '../../model/steps'
import type { Metric } from './metric'
import { chunksOfPart, type ChunksOf, type Part } from './parts'
import { pointCount } from './rank-duplicates'

/** A mean is worked out from all points each time that it is shown. */
const MAX_POINTS = 2_000_000

function* pointsOf(parts: Part[], chunksOf: ChunksOf) {
  for (const part of parts) {
    for (const chunk of chunksOfPart({ ...part, supersededFrom: Infinity }, chunksOf, 'current')) {
      const points = chunk.points()
      for (let at = 0; at < points.length; at += STRIDE)
        yield { step: stepAt(part.clock, points, at), points, at }
    }
  }
}

function meanChunks(lead: Part, others: Part[][], chunksOf: ChunksOf): Chunk[] {
  const walks = others.map((parts) => {
    const walk = pointsOf(parts, chunksOf)
    return { walk, next: walk.next().value }
  })
  const means = new PointBuffer()
  for (const { step, points, at } of pointsOf([lead], chunksOf)) {
    let [sum, count] = [points[at + VALUE]!, 1]
    for (const other of walks) {
      while (other.next && other.next.step < step) other.next = other.walk.next().value
      if (!other.next || other.next.step !== step) continue
      sum += other.next.points[other.next.at + VALUE]!
      count++
    }
    if (count > walks.length) means.push({ ...pointAt(points, at), value: sum / count })
  }
  return Array.from({ length: Math.ceil(means.points.length / CHUNK_LENGTH) }, (_, index) => {
    const points = means.points.subarray(index * CHUNK_LENGTH, (index + 1) * CHUNK_LENGTH)
    return { outline: outlineOf(points), points: () => points }
  })
}

export function meansOfRanks(metrics: Metric[]): Metric[] {
  const ranked = metrics.filter(({ rank, hidden }) => rank !== null && !hidden)
  const families = groupBy(
    ranked,
    ({ key, split }) => `${split} ${key.replace(/ \(rank \d+\)$/, '')}`,
  )
  return [...families.values()].flatMap((family) => {
    const [lead, ...others] = family.toSorted((a, b) => a.rank! - b.rank!)
    // A rank that was folded into another would have to count too.
    const isWhole = family.every(({ foldedRanks }) => foldedRanks.length === 0)
    if (
      others.length === 0 ||
      !isWhole ||
      pointCount(family.flatMap(({ parts }) => parts)) > MAX_POINTS
    )
      return []
    const parts = lead!.parts
      .filter(({ series }) => series.outline[COUNT]! > 0)
      .map((part): Part => {
        const twins = others.map((other) =>
          other.parts.filter(({ attempt }) => attempt === part.attempt),
        )
        let chunks: Chunk[] | undefined
        return { ...part, merged: (chunksOf) => (chunks ??= meanChunks(part, twins, chunksOf)) }
      })
    return {
      ...lead!,
      key: `${lead!.key} (mean of ranks)`,
      rank: null,
      meanOf: family.length,
      parts,
    }
  })
}
