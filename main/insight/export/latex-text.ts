// Writes any text so that pdfLaTeX prints it, with no package.

const GREEK = 'alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi'.split(' ')
const LATER_GREEK = 'pi rho varsigma sigma tau upsilon phi chi psi omega'.split(' ')

const lettersFrom = (first: number, names: string[]) =>
  names.map((name, at): [string, string] => [String.fromCodePoint(first + at), `$\\${name}$`])

const REPLACEMENTS = new Map([
  ...[...'&%$#_{}'].map((sign): [string, string] => [sign, `\\${sign}`]),
  ...lettersFrom(0x3b1, GREEK),
  ...lettersFrom(0x3c0, LATER_GREEK),
  ...Object.entries({
    '\\': '\\textbackslash{}',
    '~': '\\textasciitilde{}',
    '^': '\\textasciicircum{}',
    '<': '$<$',
    '>': '$>$',
    '|': '$|$',
    '"': "''",
    // At the start of a row, these two would belong to the line break before it.
    '[': '{[}',
    '*': '{*}',
    // Two in a row would become a dash.
    '-': '{-}',
    '–': '--',
    '…': '\\dots{}',
    '±': '$\\pm$',
    '×': '$\\times$',
    '·': '$\\cdot$',
    µ: '$\\mu$',
    Δ: '$\\Delta$',
  }),
])
/** ASCII, and the accented letters that LaTeX's default fonts can build. */
const PRINTABLE = /[ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿĆćČčĎďĚěĞğİıŁłŃńŇňŐőŒœŘřŚśŞşŠšŤťŮůŰűŹ-ž]/

/** A character that those fonts lack is written as its code point. */
export function latexText(text: string): string {
  const characters = [...text.normalize().replace(/\s+/g, ' ')]
  return characters
    .map((character, at) => {
      if (character === '-' && characters[at + 1] !== '-') return character
      const code = character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0')
      return REPLACEMENTS.get(character) ?? (PRINTABLE.test(character) ? character : `(U+${code})`)
    })
    .join('')
}
