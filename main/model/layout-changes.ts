// Applies one change to a project's layout. What another window has removed meanwhile is no error.
import type { ChartSpec, Layout, LayoutChange, Section } from '@shared/layout'

const FIRST_SECTION: Section = { id: 'own', name: 'My charts', charts: [] }

export const EMPTY_LAYOUT: Layout = { sections: [], expressions: [] }

function putBefore<Item extends { id: string }>(items: Item[], item: Item, before: string | null) {
  const others = items.filter(({ id }) => id !== item.id)
  const at = others.findIndex(({ id }) => id === before)
  return at < 0 ? [...others, item] : [...others.slice(0, at), item, ...others.slice(at)]
}

const withCharts = (sections: Section[], change: (charts: ChartSpec[]) => ChartSpec[]) =>
  sections.map((section) => ({ ...section, charts: change(section.charts) }))

const chartIn = (sections: Section[], id: string) =>
  sections.flatMap(({ charts }) => charts).find((chart) => chart.id === id)

const withoutChart = (sections: Section[], id: string) =>
  withCharts(sections, (charts) => charts.filter((chart) => chart.id !== id))

const withChanged = (sections: Section[], id: string, change: (old: ChartSpec) => ChartSpec) =>
  withCharts(sections, (charts) => charts.map((old) => (old.id === id ? change(old) : old)))

function withChartAt(sections: Section[], chart: ChartSpec, section = '', before: string | null) {
  const all = sections.length > 0 ? withoutChart(sections, chart.id) : [FIRST_SECTION]
  const target = all.find(({ id }) => id === section) ?? all[0]!
  return all.map((one) =>
    one === target ? { ...one, charts: putBefore(one.charts, chart, before) } : one,
  )
}

function changedSections(sections: Section[], change: LayoutChange): Section[] {
  switch (change.kind) {
    case 'saveChart': {
      const { chart, section } = change
      const home = sections.find(({ charts }) => charts.some(({ id }) => id === chart.id))
      return home && (section ?? home.id) === home.id
        ? withChanged(sections, chart.id, () => chart)
        : withChartAt(sections, chart, section, null)
    }
    case 'resizeChart':
      return withChanged(sections, change.id, (old) => ({
        ...old,
        width: change.width ?? old.width,
        height: change.height ?? old.height,
      }))
    case 'moveChart': {
      const chart = change.before !== change.id && chartIn(sections, change.id)
      return chart ? withChartAt(sections, chart, change.section, change.before) : sections
    }
    case 'removeChart':
      return withoutChart(sections, change.id)
    case 'saveSection': {
      const { id, name } = change
      return sections.some((one) => one.id === id)
        ? sections.map((one) => (one.id === id ? { ...one, name } : one))
        : [...sections, { id, name, charts: [] }]
    }
    case 'moveSection': {
      const section = sections.find(({ id }) => id === change.id)
      return section ? putBefore(sections, section, change.before) : sections
    }
    case 'removeSection':
      return sections.filter(({ id }) => id !== change.id)
    default:
      return sections
  }
}

export function changedLayout(layout: Layout, change: LayoutChange): Layout {
  const { sections, expressions } = layout
  const without = (name: string) => expressions.filter((one) => one.name !== name)
  if (change.kind === 'replace') return change.layout
  if (change.kind === 'removeExpression') return { sections, expressions: without(change.name) }
  if (change.kind === 'saveExpression')
    return { sections, expressions: [...without(change.expression.name), change.expression] }
  return { sections: changedSections(sections, change), expressions }
}
