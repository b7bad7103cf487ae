import type { MediaItem, MediaKind } from '@shared/media'

export type LoadedItem = MediaItem & { url?: string; text?: string }

/** What a card gives the view of its kind. */
export interface MediaViewProps {
  title: string
  kind: MediaKind
  /** Of all steps. */
  items: MediaItem[]
  /** Those of the chosen step. */
  shown: LoadedItem[]
  onPick(step: number): void
}

/** At most so many, evenly, with the first and the last. */
export function evenly<Item>(items: Item[], most: number): Item[] {
  if (items.length <= most) return items
  return Array.from(
    { length: most },
    (_, at) => items[Math.round((at * (items.length - 1)) / (most - 1))]!,
  )
}
