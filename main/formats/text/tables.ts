// Reads tables in a log: boxes with one metric per row, and columns under a header.
import { aboutName } from '../placement/field-names'
import type { Origin } from '../placement/record'
import { parseQuantity, type Field } from '../structured/fields'
import { impliedHeaders } from './profiles'

export interface TableState {
  box: { fields: Field[]; section: string; origin: Origin; isIndented: boolean } | null
  /** The latest few, since a trainer's tables for training and validation alternate. */
  headers: string[][]
  /** The last line had no number, so it is a header if a row of as many numbers follows. */
  lastWords: string | null
}

export const emptyTableState = (): TableState => ({ box: null, headers: [], lastWords: null })

const BOX_ROW = /^\s{0,8}[|│┃]([^|│┃]{1,200})[|│┃]([^|│┃]{0,200})[|│┃]\s*$/
const INDENTED_ROW = /^ {2,40}(\w{1,200}): (\S{1,64})$/
const RULE = /^[\s\-=_+|:*#~─━═│┃┌┐└┘├┤┬┴┼┏┓┡┩┳╇╭╮╰╯]*$/
const MAX_BOX_ROWS = 2000
const MAX_COLUMNS = 100
const REMEMBERED_HEADERS = 3
const HEADER_NAME = /^[\p{L}][\p{L}\d_/@:()%.\- ]{0,40}$/u
const MAX_HEADER_LENGTH = 1000
const OPENS_WITH_NUMBER = /^[\s|│┃]{0,40}\d/
const NAMED_NUMBER = /(?<!@[\d.]{1,4})[:=]\s*[-\d]|\s\d+(?:\s|$|\/)/
/** A narrow terminal leaves only this of the bar that a row describes. */
const CUT_OFF_BAR = /: {1,3}\d{1,3}%\|.{0,100}$/
const FRACTION = /^\d+\/\d+$/

export const isRule = (line: string): boolean => RULE.test(line)

/** Collects a row of a box such as Stable-Baselines3 prints, and returns whether it was one. */
export function takeBoxRow(state: TableState, line: string, origin: Origin): boolean {
  if (state.box?.isIndented && line.startsWith('  ')) {
    const [, name, text] = INDENTED_ROW.exec(line) ?? []
    if (name && state.box.fields.length < MAX_BOX_ROWS) state.box.fields.push([name, text!])
    return true
  }
  const row = BOX_ROW.exec(line)
  if (!row || isRule(line)) return false
  const [name, text] = [row[1]!.trim(), row[2]!.trim()]
  const box = (state.box ??= { fields: [], section: '', origin, isIndented: false })
  if (text === '' && name.endsWith('/')) box.section = name
  else if (box.fields.length < MAX_BOX_ROWS)
    box.fields.push([/^\s{2}/.test(row[1]!) ? box.section + name : name, text])
  return true
}

/** Ray lists a result's fields by the alphabet, so the position comes after most of them. */
export function openIndentedBox(state: TableState, line: string, origin: Origin): boolean {
  if (!/^Result for \S+:$/.test(line)) return false
  state.box = { fields: [], section: '', origin, isIndented: true }
  return true
}

function cellsOf(line: string): string[][] {
  const text = line.replace(/^copypaste: /, '').trim()
  const inner = text.replace(/^[|│┃]|[|│┃]$/g, '')
  if (/[|│┃]/.test(inner)) return [inner.split(/[|│┃]/, MAX_COLUMNS).map((cell) => cell.trim())]
  if (text.includes(',') && !text.includes('  '))
    return [text.split(',', MAX_COLUMNS).map((cell) => cell.trim())]
  return [text.split(/\t|\s{2,}/, MAX_COLUMNS), text.split(/\s+/, MAX_COLUMNS)]
}

const areNames = (cells: string[]) =>
  cells.length >= 2 &&
  cells.every(
    (cell) =>
      HEADER_NAME.test(cell) &&
      !/(?<!\d):/.test(cell) &&
      !/ \d/.test(cell) &&
      cell.split(' ').length <= 3,
  )

function isHeader(cells: string[]): boolean {
  if (!areNames(cells)) return false
  const names = cells.map(aboutName)
  const hasPosition = names.some(
    ({ meaning }) => meaning === 'epoch' || meaning === 'step' || meaning === 'globalStep',
  )
  return hasPosition
    ? names.some((name) => name.isQuality) ||
        (cells.length > 4 && names[0]!.meaning === 'epoch' && /mem/i.test(cells[1]!))
    : cells.some((cell) => /^m?AP/.test(cell)) && names.filter((name) => name.isQuality).length >= 2
}

/** Ultralytics brackets a group of columns: `Box(P  R  mAP50)`. */
const withoutLoneBracket = (name: string) =>
  name.includes('(') === name.includes(')') ? name : name.replace('(', ' ').replace(')', '')

const withoutCommentSign = (line: string) => line.replace(/^\s{0,8}[#%]+/, '')

/** Remembers a line of column names, and returns whether it was one. */
export function takeHeader(state: TableState, printed: string): boolean {
  // spaCy's names for the epoch and the step.
  const line = printed.startsWith('E ')
    ? printed.replace(/^E +# /, 'epoch  step ')
    : withoutCommentSign(printed)
  if (!/epoch|step|iter|AP/i.test(line) || NAMED_NUMBER.test(line)) return false
  const headers = cellsOf(line)
    .filter(isHeader)
    .map((cells) => cells.map(withoutLoneBracket))
  if (headers.length > 0) remember(state, headers)
  return headers.length > 0
}

function remember(state: TableState, headers: string[][]): void {
  const others = state.headers.filter(
    (old) => !headers.some((header) => header.join() === old.join()),
  )
  state.headers = [...headers, ...others].slice(0, 2 * REMEMBERED_HEADERS)
}

const isNumber = (cell: string) => parseQuantity(cell) !== null || FRACTION.test(cell)
const isFiller = (cell: string) => /^(?:|-+|all|n\/a|No log|[\d:]+)$/i.test(cell)

/** Any line of names is a header if a row with a number under each of them follows it. */
export function noteLine(state: TableState, line: string): void {
  const { lastWords } = state
  const opensWithNumber = OPENS_WITH_NUMBER.test(line)
  state.lastWords =
    !opensWithNumber && line.length < MAX_HEADER_LENGTH && !NAMED_NUMBER.test(line) ? line : null
  if (lastWords === null || !opensWithNumber) return
  const rows = cellsOf(line).filter((cells) => cells.every(isNumber))
  const header = cellsOf(withoutCommentSign(lastWords)).find(
    (names) => rows.some((cells) => cells.length === names.length) && areNames(names),
  )
  if (header && !state.headers.some(({ length }) => length === header.length))
    remember(state, [header])
}

/** A table may have the same columns for boxes and for masks. */
function numbered(header: string[], name: string, column: number): string {
  const uses = header.slice(0, column + 1).filter((one) => one === name).length
  return uses === 1 ? name : `${name} (${uses})`
}

/** Two tables may be equally wide, but only one has a count where the row has. */
function fits(header: string[], cells: string[]): boolean {
  const isCount = (name: string) => aboutName(name).meaning !== 'metric'
  if (header.length !== cells.length) return false
  return cells[0] === 'all'
    ? !isCount(header[0]!)
    : !FRACTION.test(cells[0]!) || !/^class$/i.test(header[0]!)
}

/** The fields of a row of numbers under a remembered header. */
export function readRow(state: TableState, line: string): Field[] | null {
  if (state.headers.length === 0) return null
  for (const cells of cellsOf(line.replace(CUT_OFF_BAR, ''))) {
    if (!cells.some(isNumber) || !cells.every((cell) => isNumber(cell) || isFiller(cell))) continue
    const header = [...state.headers, ...impliedHeaders(state.headers)].find((names) =>
      fits(names, cells),
    )
    if (header)
      return header.map((name, column) => [numbered(header, name, column), cells[column]!])
  }
  return null
}
