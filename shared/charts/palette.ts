/** The light theme's `--color-N`, for pictures that leave the app. */
const PRINT_COLORS = [
  '#0072b2',
  '#d55e00',
  '#009e73',
  '#c2679b',
  '#b98200',
  '#6f5bd0',
  '#2f9bd6',
  '#6b7280',
]
export const COLOR_NAMES = ['Blue', 'Orange', 'Green', 'Pink', 'Yellow', 'Violet', 'Sky', 'Grey']
export const COLORS = PRINT_COLORS.length
const DASHES = [[], [7, 4], [2, 3]]

export const colorVariable = (index: number): string => `--color-${index % COLORS}`
export const paletteColor = (index: number): string => `var(${colorVariable(index)})`
export const printColor = (index: number): string => PRINT_COLORS[index % COLORS]!

/** Once a chart has used every colour, its lines go on with dashes. */
export const dashOf = (index: number): number[] =>
  DASHES[Math.floor(index / COLORS) % DASHES.length]!

/** In one theme or the other, these pairs are hard to tell apart. */
const LOOKALIKES = ['0 6', '1 6', '1 4']
const MAX_UNMISTAKABLE = 4

/** Each run keeps its colour, unless an earlier run has it or, among a few runs, a similar one. */
export function distinctColors(wanted: number[]): number[] {
  const own = wanted.map((color) => color % COLORS)
  const clash = (a: number, b: number) =>
    a === b || (own.length <= MAX_UNMISTAKABLE && LOOKALIKES.includes([a, b].sort().join(' ')))
  own.forEach((color, index) => {
    if (!own.slice(0, index).some((earlier) => clash(earlier, color))) return
    let spare = 0
    while (own.some((other, at) => at !== index && clash(other, spare))) spare++
    own[index] = spare
  })
  return own
}
