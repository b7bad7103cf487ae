import { create } from 'zustand'

interface Selection {
  ids: Set<string>
  /** The row with the keyboard focus. It is found by its key, or by its index once it is gone. */
  active: { key: string | null; index: number }
  focusedId: string | null
}

/** It outlasts a visit to another screen. */
export const useSelection = create<Selection>(() => ({
  ids: new Set(),
  active: { key: null, index: 0 },
  focusedId: null,
}))

/** Runs are kept in the order of their choosing, so that the first is a comparison's baseline. */
export function select(ids: string[], isSelected = true): void {
  const next = new Set(useSelection.getState().ids)
  for (const id of ids) {
    if (isSelected) next.add(id)
    else next.delete(id)
  }
  useSelection.setState({ ids: next })
}

export function toggle(ids: string[]): void {
  const chosen = useSelection.getState().ids
  select(ids, !ids.every((id) => chosen.has(id)))
}

export const selectNone = (): void => useSelection.setState({ ids: new Set() })
