import { createStore, type StoreApi } from 'zustand'

/** What a set of media cards and their one slider have in common. */
export interface StepLinkState {
  /** Null follows the newest. */
  step: number | null
  /** The steps that each card has, by a name of the card's. */
  stepsOf: Record<string, number[]>
}

export type StepLink = StoreApi<StepLinkState>

export const createStepLink = (): StepLink =>
  createStore<StepLinkState>(() => ({ step: null, stepsOf: {} }))
