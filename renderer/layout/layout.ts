// A project's layout on the screen: reading it, changing it, and which of its dialogs is open.
import { create } from 'zustand'
import type { ChartSpec, Layout, LayoutChange } from '@shared/layout'
import { request } from '../api/bridge'
import { invalidate, useRequest } from '../api/queries'

/** Whose layout it is, and the run on which its charts are tried. */
export interface LayoutOwner {
  project: string
  run: string
}

export const NO_LAYOUT: Layout = { sections: [], expressions: [] }

/** Undefined until it has come. */
export function useLayout(project: string): Layout | undefined {
  const { data, asked, error } = useRequest('layouts.get', { project })
  return asked?.project === project ? data : error ? NO_LAYOUT : undefined
}

/** Answers with the layout as it was before, once the screen shows the new one. */
export async function changeLayout(project: string, change: LayoutChange): Promise<Layout> {
  const before = await request('layouts.change', { project, change })
  await invalidate('layouts.get')
  return before
}

export const newId = (): string => crypto.getRandomValues(new Uint32Array(2)).join('-')

/** With a chart it is the editor, and without one the layout's own dialog. */
export const useLayoutDialog = create<{ owner: LayoutOwner | null; chart: ChartSpec | null }>(
  () => ({
    owner: null,
    chart: null,
  }),
)

export const openLayoutDialog = (owner: LayoutOwner, chart: ChartSpec | null = null): void =>
  useLayoutDialog.setState({ owner, chart })
