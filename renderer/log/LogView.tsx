import { useLayoutEffect, useRef, useState } from 'react'
import { useRequest } from '../api/queries'
import { useSize } from '../ui/hooks'
import { LogRow } from './LogRow'

const ROW_HEIGHT = 19
/** Browsers cap an element's height, so a longer log scrolls more than one row per row of pixels. */
const MAX_SCROLL_HEIGHT = 8_000_000
/** Rows are fetched in blocks, with one to spare on each side of the view. */
const BLOCK = 100

interface Props {
  log: number
  run: string
  /** The row to show and to mark. Passing a new object scrolls to it again. */
  target: { row: number } | null
  wanted: string
  follows: boolean
  onFollowChange?(follows: boolean): void
  /** The user has scrolled this row to where a target would be. */
  onBrowse?(row: number): void
}

/** Draws only the rows in view, however long the log. */
export function LogView({ log, run, target, wanted, follows, onFollowChange, onBrowse }: Props) {
  const scroller = useRef<HTMLDivElement>(null)
  const { height } = useSize(scroller)
  const [scrolledRow, setScrolledRow] = useState(0)
  const visible = Math.floor(height / ROW_HEIGHT)

  const from = Math.max(0, (Math.floor(scrolledRow / BLOCK) - 1) * BLOCK)
  const page = useRequest(
    'logs.page',
    follows ? { log, count: visible + BLOCK } : { log, from, count: visible + 3 * BLOCK },
    { runs: [run] },
  ).data
  const total = page?.total ?? 0
  const lastTop = Math.max(0, total - visible)
  const pixelsPerRow = Math.min(ROW_HEIGHT, MAX_SCROLL_HEIGHT / Math.max(1, lastTop))
  const top = follows ? lastTop : Math.min(scrolledRow, lastTop)

  useLayoutEffect(() => {
    if (follows) scroller.current!.scrollTop = scroller.current!.scrollHeight
  }, [follows, lastTop, height])

  const shownTarget = useRef<Props['target']>(null)
  useLayoutEffect(() => {
    if (!target || target === shownTarget.current || total === 0 || visible === 0) return
    shownTarget.current = target
    const row = Math.max(0, Math.min(lastTop, target.row - Math.floor(visible / 3)))
    scroller.current!.scrollTop = row * pixelsPerRow
    setScrolledRow(row)
  }, [target, total, visible, lastTop, pixelsPerRow])

  // The match may lie far along its line, and its row arrives after the scroll to it.
  const revealed = useRef<Props['target']>(null)
  useLayoutEffect(() => {
    const match = scroller.current!.querySelector('[aria-current] mark')
    if (!match || target === revealed.current) return
    revealed.current = target
    const view = scroller.current!.getBoundingClientRect()
    const { left, right } = match.getBoundingClientRect()
    if (left < view.left || right > view.left + scroller.current!.clientWidth)
      scroller.current!.scrollLeft += left - view.left - view.width / 2
  })

  function onScroll() {
    const { scrollTop, scrollHeight, clientHeight } = scroller.current!
    // A change of size moves the scroll position too, and is not the user leaving the end.
    if (follows && clientHeight !== height) return
    const row = Math.round(scrollTop / pixelsPerRow)
    const isAtEnd = scrollHeight - clientHeight - scrollTop < 2
    const isWhereWePutIt = Math.abs(row - scrolledRow) * pixelsPerRow <= 1
    if (!isWhereWePutIt) {
      setScrolledRow(row)
      onBrowse?.(row + Math.floor(visible / 3))
    }
    if (isAtEnd !== follows && !(isAtEnd && isWhereWePutIt)) onFollowChange?.(isAtEnd)
  }

  const numbers = Array.from(
    { length: Math.min(visible + 1, total - top) },
    (_, index) => top + index,
  )
  return (
    <div
      ref={scroller}
      className="card log-view"
      role="log"
      aria-label="Log"
      aria-live="off"
      tabIndex={0}
      onScroll={onScroll}
    >
      <div style={{ height: lastTop * pixelsPerRow + height }}>
        <div className="log-rows" style={{ height }}>
          {numbers.map((number) => (
            <div
              key={number}
              className="log-row"
              aria-current={number === target?.row || undefined}
            >
              <span className="log-number" style={{ width: `${String(total).length + 3}ch` }}>
                {number + 1}
              </span>
              <span className="log-text" data-row={number}>
                <LogRow text={page!.rows[number - page!.from] ?? ''} wanted={wanted} />
              </span>
            </div>
          ))}
        </div>
      </div>
    </div>
  )
}
