// What is remembered of a log's bars.
import type { Position } from '../../model/digest'
import type { Origin, Reading } from '../placement/record'

export interface Frame {
  readings: Reading[]
  origin: Origin
}

export interface MainBar {
  total: number | null
  done: number
  speed?: string | null
  /** Its description says that it trains, or it has made room for lines of text. */
  isNamed: boolean
  countsEpochs: boolean
  /**
   * The postfix is set inside the loop, before the bar counts the step. Such a bar also counts only
   * ten times a second, so several steps may show under one count.
   */
  runsAhead: boolean
  /** Frames of a bar that runs ahead, waiting for the next count to tell their steps. */
  waiting: Frame[]
  shown: Map<string, number>
  /** Keys that stay in the postfix but are measured once an epoch. */
  epochKeys: string[]
  hasEvaluated: boolean
  /** It has been drawn part of the way through. */
  wasUnderWay: boolean
  /** Where the epoch before this one ended. */
  lastEpochEnd: Position | null
}

export interface BarState {
  main: MainBar | null
  /** Other text came between two frames, so the second is a redraw and not a step. */
  wasInterrupted: boolean
  /** The last thing printed was blanks over a bar. */
  wasWiped: boolean
  /** The script draws Keras's bar itself. */
  isOwnLoop: boolean
  isLightning: boolean
  /** The total of a count without a name that has proved to count the passes of the bar. */
  passTotal: number | null
}

export const emptyBarState = (): BarState => ({
  main: null,
  wasInterrupted: false,
  wasWiped: false,
  isOwnLoop: false,
  isLightning: false,
  passTotal: null,
})
