import type { MouseEvent } from 'react'

/** Ignores the second click of a double click, which would act on whatever the first brought up. */
export const singleClick =
  (action: () => unknown) =>
  ({ detail }: MouseEvent): void => {
    if (detail <= 1) action()
  }
