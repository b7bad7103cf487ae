/** The text is unescaped once as a value, and once more as a command line. `%` would begin a field. */
const quoted = (word: string) =>
  `"${word.replace(/["`$\\]/g, '\\$&')}"`.replaceAll('\\', '\\\\').replaceAll('%', '%%')

/** A freedesktop.org desktop entry that runs these words. */
export const autostartEntry = (words: string[]): string =>
  [
    '[Desktop Entry]',
    'Type=Application',
    'Name=Stepwatch',
    'Comment=Watches training runs from the tray',
    `Exec=${words.map(quoted).join(' ')}`,
    '',
  ].join('\n')
