// The project's own charts. Each is moved by its grip or the arrow keys, and resized by its corner or
// by Shift and the arrows.
import './layout.css'
import {
  useState,
  type DragEvent,
  type KeyboardEvent,
  type PointerEvent,
  type ReactNode,
} from 'react'
import {
  CHART_HEIGHTS,
  CHART_WIDTHS,
  type ChartSpec,
  type LayoutChange,
  type Section,
} from '@shared/layout'
import { Icon, IconButton } from '../ui/Icon'
import { toastError } from '../ui/Toasts'
import { changeLayout, openLayoutDialog, type LayoutOwner } from './layout'
import { titleOf } from './own-look'

interface Props {
  sections: Section[]
  /** Without one, nothing can be changed. */
  owner?: LayoutOwner
  chartOf(spec: ChartSpec, tools: ReactNode): ReactNode
}

type Size = Required<Pick<ChartSpec, 'width' | 'height'>>

const DRAGGED = 'application/x-stepwatch-chart'
const ARROWS: Record<string, [across: number, down: number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
}

const nearest = <Choice extends number>(choices: readonly Choice[], wanted: number) =>
  choices.reduce((best, next) => (Math.abs(next - wanted) < Math.abs(best - wanted) ? next : best))
const sizeNear = (width: number, height: number): Size => ({
  width: nearest(CHART_WIDTHS, width),
  height: nearest(CHART_HEIGHTS, height),
})

/** One place earlier or later, which at a section's end is the next section. */
function stepFrom(sections: Section[], id: string, way: number): LayoutChange | null {
  const home = sections.findIndex(({ charts }) => charts.some((chart) => chart.id === id))
  const { charts, id: section } = sections[home]!
  const to = charts.findIndex((chart) => chart.id === id) + way
  if (to >= 0 && to < charts.length)
    return { kind: 'moveChart', id, section, before: charts[way > 0 ? to + 1 : to]?.id ?? null }
  const next = sections[home + way]
  return next
    ? { kind: 'moveChart', id, section: next.id, before: (way > 0 && next.charts[0]?.id) || null }
    : null
}

interface SlotProps extends Props {
  spec: ChartSpec
  onDrop(event: DragEvent): void
}

function Slot({ spec, sections, owner, chartOf, onDrop }: SlotProps) {
  const [dragged, setDragged] = useState<(Size & { unit: [number, number] }) | null>(null)
  const { id } = spec
  const { width = 1, height = 1 } = dragged ?? spec
  const className = `chart-slot wide-${width} high-${height}`
  if (!owner) return <div className={className}>{chartOf(spec, null)}</div>
  const change = (one: LayoutChange) => changeLayout(owner.project, one).catch(toastError)

  async function onKeyDown(event: KeyboardEvent) {
    const [across, down] = ARROWS[event.key] ?? []
    if (across === undefined || down === undefined) return
    event.preventDefault()
    event.stopPropagation()
    const wanted: LayoutChange | null = event.shiftKey
      ? { kind: 'resizeChart', id, ...sizeNear(width + across, height + down) }
      : stepFrom(sections, id, across + down)
    if (wanted) await change(wanted)
    // A chart that has moved is another element, or has lost the focus on the way.
    requestAnimationFrame(() => document.getElementById(`grip-${id}`)?.focus())
  }

  function onResize(event: PointerEvent<HTMLElement>) {
    const box = event.currentTarget.parentElement!.getBoundingClientRect()
    if (event.type === 'pointerdown') {
      event.currentTarget.setPointerCapture(event.pointerId)
      setDragged({ width, height, unit: [box.width / width, box.height / height] })
    } else if (dragged) {
      const [across, down] = dragged.unit
      setDragged({
        ...dragged,
        ...sizeNear((event.clientX - box.left) / across, (event.clientY - box.top) / down),
      })
    }
  }

  const title = titleOf(spec)
  const tools = (
    <>
      <span
        id={`grip-${id}`}
        className="icon-button grip"
        role="button"
        tabIndex={0}
        draggable
        aria-label={`Move ${title}`}
        title="Drag to move. The arrow keys move it too, and with Shift resize it"
        onDragStart={({ dataTransfer, currentTarget }) => {
          dataTransfer.setData(DRAGGED, id)
          dataTransfer.setDragImage(currentTarget.closest('.chart-slot')!, 40, 20)
        }}
        onKeyDown={onKeyDown}
      >
        <Icon name="grip" />
      </span>
      <IconButton
        icon="edit"
        label={`Edit ${title}`}
        onClick={() => openLayoutDialog(owner, spec)}
      />
    </>
  )
  return (
    <div className={className} onDrop={onDrop}>
      {chartOf(spec, tools)}
      <div
        className="resize-corner"
        title="Drag to resize"
        onPointerDown={onResize}
        onPointerMove={onResize}
        onLostPointerCapture={() =>
          change({ kind: 'resizeChart', id, width, height }).then(() => setDragged(null))
        }
      />
    </div>
  )
}

export function Sections(props: Props) {
  const { sections, owner } = props

  /** On a chart, the dragged one takes its place. */
  const dropIn =
    ({ id: section, charts }: Section, target?: number) =>
    (event: DragEvent) => {
      const id = event.dataTransfer.getData(DRAGGED)
      if (!id || !owner) return
      event.preventDefault()
      event.stopPropagation()
      const from = charts.findIndex((chart) => chart.id === id)
      const at = target === undefined ? charts.length : target + Number(from >= 0 && from < target)
      changeLayout(owner.project, {
        kind: 'moveChart',
        id,
        section,
        before: charts[at]?.id ?? null,
      }).catch(toastError)
    }

  return sections
    .filter(({ charts }) => charts.length > 0 || (owner && sections.length > 1))
    .map((section) => (
      <section
        key={section.id}
        className="own-section"
        aria-label={`Section ${section.name}`}
        onDragOver={(event) => event.dataTransfer.types.includes(DRAGGED) && event.preventDefault()}
        onDrop={dropIn(section)}
      >
        <h2 className="row group-title name">{section.name}</h2>
        <div className="own-grid">
          {section.charts.map((spec, at) => (
            <Slot key={spec.id} {...props} spec={spec} onDrop={dropIn(section, at)} />
          ))}
          {section.charts.length === 0 && <p className="muted empty-section">Drag a chart here.</p>}
        </div>
      </section>
    ))
}
