import type { Range } from './chart-link'

/** The plot's place in the chart, in pixels. */
export interface Area {
  left: number
  top: number
  width: number
  height: number
}

/** With the functions that map values to pixels. */
export interface Frame extends Area {
  toX(x: number): number
  toY(y: number): number
}

export function frameOver(frame: Omit<Frame, 'toX'>, [from, to]: Range): Frame {
  const { left, width } = frame
  return { ...frame, toX: (x) => left + ((x - from) / (to - from)) * width }
}

export function frameOf(area: Area, x: Range, y: Range, isLog: boolean): Frame {
  const { top, height } = area
  const [low, high] = isLog ? [Math.log(y[0]), Math.log(y[1])] : y
  const toY = (value: number) =>
    top + (height * (high - (isLog ? Math.log(value) : value))) / (high - low)
  return frameOver({ ...area, toY }, x)
}
