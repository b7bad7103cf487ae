// Least squares on any subset of a set of columns, which may depend on each other.
import jStat from 'jstat'
import { EigenvalueDecomposition, Matrix } from 'ml-matrix'
import { mean } from '@shared/statistics'

export interface Fit {
  /** The sum of the squared residuals. */
  unexplained: number
  rank: number
  /** One for each of the chosen columns. */
  weights: number[]
}

const NEGLIGIBLE = 1e-9

function centred(values: number[]): number[] {
  const centre = mean(values)
  return values.map((value) => value - centre)
}

export class Regression {
  /** The products of all columns with each other, so that a fit costs the same for any number of runs. */
  private readonly products: Matrix

  constructor(columns: number[][]) {
    const all = new Matrix(columns.map(centred))
    this.products = all.mmul(all.transpose())
  }

  /** Explains one column by others, and by a constant. */
  fit(target: number, chosen: number[]): Fit {
    const total = this.products.get(target, target)
    if (chosen.length === 0) return { unexplained: total, rank: 0, weights: [] }
    const square = this.products.selection(chosen, chosen)
    const toTarget = this.products.selection(chosen, [target])
    const { realEigenvalues: sizes, eigenvectorMatrix: directions } = new EigenvalueDecomposition(
      square,
      { assumeSymmetric: true },
    )
    const least = NEGLIGIBLE * Math.max(...sizes)
    const inverse = Matrix.diag(sizes.map((size) => (size > least ? 1 / size : 0)))
    const weights = directions.mmul(inverse.mmul(directions.transpose().mmul(toTarget)))
    const unexplained = total - weights.dot(toTarget)
    return {
      unexplained: unexplained > NEGLIGIBLE ** 1.5 * total ? unexplained : 0,
      rank: sizes.filter((size) => size > least).length,
      weights: weights.to1DArray(),
    }
  }
}

export interface Variation {
  squares: number
  freedom: number
}

/** How often noise alone would explain as much: the F test. */
export function chanceOf(explained: Variation, noise: Variation): number {
  if (!(explained.squares > 0) || explained.freedom < 1) return 1
  if (noise.squares === 0) return 0
  const ratio = explained.squares / explained.freedom / (noise.squares / noise.freedom)
  return 1 - jStat.centralF.cdf(ratio, explained.freedom, noise.freedom)
}
