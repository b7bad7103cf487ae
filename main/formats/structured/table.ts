// CSV and TSV, also as spreadsheets save them: semicolons, decimal commas, titles, blank rows.
import Papa from 'papaparse'
import { formatCount, plural } from '@shared/display'
import { redactAndCut } from '../../model/secrets/redaction'
import type { FormatReader } from '../format'
import { MAX_LINE_BYTES } from '../limits'
import { LONG_LINE_WARNING, splitLines, type LineState } from '../lines'
import { aboutName } from '../placement/field-names'
import { hasPosition } from '../placement/record'
import { emptyPlacerState, RecordPlacer, type PlacerState } from '../placement/record-placer'
import type { Recorder } from '../placement/recorder'
import { correctStamp } from '../placement/zoneless-stamps'
import { parseQuantity, recordOfFields, type Field } from './fields'

interface TableState {
  lines: LineState
  placer: PlacerState
  delimiter: string
  header: string[] | null
  /** The header of the file that this one replaced. It is used for rows of its width until a new one comes. */
  earlierHeader: string[] | null
  hasRows: boolean
  /** The start of a row whose quoted cell goes on in the next line. */
  openRow: string
  usesDecimalComma: boolean
  skippedRows: number
}

const DELIMITERS = [',', ';', '\t', '|']
const UNCLOSED_QUOTE = 'Rows after a quote that is never closed were skipped.'
const MISSING = /^(?:n\/?a|null|none|-|#n\/a)$/i
const DECIMAL_COMMA = /^[-+]?(?:\d*|\d{1,3}(?:\.\d{3})+),\d+(?:e[-+]?\d+)?\s?%?$/i
const GROUPED_BY_COMMAS = /^[-+]?[1-9]\d{0,2}(?:,\d{3})+$/
const GROUPED_BY_DOTS = /^[-+]?[1-9]\d{0,2}(?:\.\d{3})+$/

/** Without a delimiter, Papa Parse guesses it. Padding hides a cell's quotes from it, as in `a, "b"`. */
function parseRow(line: string, delimiter?: string) {
  const { data, errors, meta } = Papa.parse<string[]>(line, {
    delimiter,
    delimitersToGuess: DELIMITERS,
    newline: '\n',
    comments: '#',
    skipEmptyLines: 'greedy',
    transform: (cell) => cell.trim().replace(/^"(.*)"$/s, '$1'),
  })
  const isOpen = errors.find(({ type }) => type === 'Quotes')?.code === 'MissingQuotes'
  return { cells: data[0] ?? [], delimiter: meta.delimiter, isOpen }
}

const isPosition = (name: string) =>
  /^(step|globalStep|epoch|batch)$/.test(aboutName(name).fallback ?? aboutName(name).meaning)

/** Renames the columns of writers whose names mislead or say nothing. */
function plainNames(names: string[]): string[] {
  // The Monitor of Stable-Baselines3.
  if (names.slice(0, 3).join() === 'r,l,t')
    return ['episode reward', 'episode length', 'elapsed_s', ...names.slice(3)]
  // Ultralytics' `time` is the seconds since the start, not the time of a step.
  const isCumulative = names.some((name) => name.startsWith('metrics/'))
  return names.map((name) => {
    if (isCumulative && name === 'time') return 'elapsed_s'
    // Weights & Biases exports each metric three times.
    return /__M(?:IN|AX)$/.test(name) ? '' : name
  })
}

/** Names, of which one at least is a position or a metric that we know. */
function headerIn(line: string, isFirst: boolean): { cells: string[]; delimiter: string } | null {
  const row = parseRow(line)
  const cells = plainNames(row.cells)
  const names = cells.filter((cell) => cell !== '')
  if (names.length === 0 || names.some((name) => parseQuantity(name) || DECIMAL_COMMA.test(name)))
    return null
  const isKnown = (name: string) =>
    isPosition(name) || aboutName(name).isQuality || aboutName(name).hasRole
  const isSure =
    names.length > 1 &&
    (names.some(isPosition) || names.filter((name) => aboutName(name).hasRole).length > 2)
  return (isFirst ? names.some(isKnown) : isSure) ? { cells, delimiter: row.delimiter } : null
}

const startsLikeTable = (head: string): boolean => {
  const [first = '', second = ''] = head.split(/\r?\n/, 2)
  const header = headerIn(first, false)
  const cells = header ? parseRow(second, header.delimiter).cells : []
  return (
    header?.delimiter !== '|' &&
    cells.length === header?.cells.length &&
    cells.every((cell) => cell === '' || parseQuantity(cell))
  )
}

class TableReader {
  private readonly placer: RecordPlacer

  constructor(
    private readonly state: TableState,
    private readonly recorder: Recorder,
  ) {
    this.placer = new RecordPlacer(state.placer, recorder)
  }

  line(text: string, offset: number): void {
    const { state } = this
    const line = state.openRow + text
    const hasDelimiter = state.header !== null || state.earlierHeader !== null
    const { cells, isOpen } = parseRow(line, hasDelimiter ? state.delimiter : undefined)
    state.openRow = isOpen && line.length < MAX_LINE_BYTES ? `${line} ` : ''
    if (isOpen && !state.openRow) this.recorder.warn('quote', UNCLOSED_QUOTE)
    if (isOpen || cells.length === 0) return

    const header =
      state.hasRows && /\d/.test(line.slice(0, 3)) ? null : headerIn(line, !state.hasRows)
    if (header) {
      state.header = header.cells
      state.delimiter = header.delimiter
      return
    }
    const hasNumbers = () => cells.some((cell) => parseQuantity(cell) || DECIMAL_COMMA.test(cell))
    if (!state.header && cells.length === state.earlierHeader?.length && hasNumbers())
      state.header = state.earlierHeader
    if (state.header) this.row(state.header, cells, offset)
  }

  private row(header: string[], cells: string[], offset: number): void {
    const { state, recorder } = this
    const hasExtraCells = cells.slice(header.length).some((cell) => cell !== '')
    if (cells.some((cell) => DECIMAL_COMMA.test(cell) && !GROUPED_BY_COMMAS.test(cell)))
      state.usesDecimalComma = true
    const fields = header.map((name, column): Field => [
      name,
      this.plainNumber(cells[column] ?? '', name),
    ])
    const { order } = recorder.verdicts.dates
    const { record, time, isZoneless, date, unreadTime } = recordOfFields(
      fields,
      recorder.context.split,
      order,
    )
    if (date) recorder.evidence?.noteDate(date)
    if (unreadTime && !recorder.isGuessing)
      recorder.warn(
        'times',
        `Times that are no dates were skipped, such as "${redactAndCut(unreadTime, 40)}".`,
      )
    const lacksPosition =
      !hasPosition(record) && header.some(isPosition) && record.readings.length > 0
    if (hasExtraCells || lacksPosition) {
      if (recorder.isGuessing) return
      const reason = hasExtraCells
        ? `more cells than the header's ${formatCount(header.length)}`
        : 'no step or epoch'
      recorder.warn(
        'rows',
        `Skipped ${plural(++state.skippedRows, 'row')}; the last has ${reason}: ${redactAndCut(cells.join(state.delimiter), 80)}`,
      )
    } else if (record.readings.length > 0) {
      state.hasRows = true
      this.placer.place(record, {
        offset,
        time: isZoneless && time > 0 ? correctStamp(recorder, time, offset) : time,
      })
    }
    const unread = fields.find(
      ([name, text]) => text !== '' && this.holdsNumbers(name) && !parseQuantity(text),
    )
    if (unread && !recorder.isGuessing)
      recorder.warn(
        'cells',
        `Cells that are not numbers were skipped, such as "${redactAndCut(unread[1], 40)}" under ${unread[0]}.`,
      )
  }

  private holdsNumbers(name: string): boolean {
    return this.recorder.find(name, null) !== undefined || aboutName(name).isQuality
  }

  private plainNumber(printed: string, name: string): string {
    if (MISSING.test(printed)) return ''
    const cell = printed
      .normalize('NFKC')
      .replace(/^'(?=[-\d])|(?<=\d)[\s'’](?=\d{3}(?!\d))/g, '')
      .replace('−', '-')
      .replace(/^\((\d[\d.,]*)\)$|^(\d[\d.,]*)-$/, '-$1$2')
    const usesComma =
      this.state.usesDecimalComma || (this.state.delimiter === ';' && !isPosition(name))
    if (DECIMAL_COMMA.test(cell) && usesComma) return cell.replaceAll('.', '').replace(',', '.')
    return this.state.usesDecimalComma && GROUPED_BY_DOTS.test(cell)
      ? cell.replaceAll('.', '')
      : cell
  }
}

export const table: FormatReader<TableState> = {
  recognizes: ({ name, text }) =>
    text !== null &&
    (/\.(csv|tsv)$/.test(name) || (!/\.(log|out|err)$/.test(name) && startsLikeTable(text))),

  start: () => ({
    lines: { isSkipping: false },
    placer: emptyPlacerState(),
    delimiter: ',',
    header: null,
    earlierHeader: null,
    hasRows: false,
    openRow: '',
    usesDecimalComma: false,
    skippedRows: 0,
  }),

  lacksHeader(start) {
    const [line = ''] = start.toString('utf8', 0, MAX_LINE_BYTES).split(/[\r\n]/, 1)
    return !line.startsWith('#') && /\d|^$/.test(line) && !headerIn(line, true)
  },

  reopen(state) {
    state.earlierHeader = state.header ?? state.earlierHeader
    Object.assign(state, { header: null, hasRows: false, openRow: '', skippedRows: 0 })
  },

  read(state, bytes, offset, recorder) {
    const reader = new TableReader(state, recorder)
    return splitLines(state.lines, bytes, {
      line: (line, start) => reader.line(line, offset + start),
      tooLong: () => recorder.warn('line', LONG_LINE_WARNING),
    })
  },

  finish(state, rest, offset, recorder) {
    recorder.isGuessing = true
    new TableReader(state, recorder).line(rest.toString(), offset)
    if (state.openRow) recorder.warn('quote', UNCLOSED_QUOTE)
    if (!state.header) recorder.warn('header', 'No header row names a step, an epoch or a metric.')
  },
}
