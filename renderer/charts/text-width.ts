import { FAMILY, type TextWidth } from '@shared/charts/figure-frame'

export const measuredWidth: TextWidth = (content, fontSize) => {
  const context = document.createElement('canvas').getContext('2d')!
  context.font = `100px ${FAMILY}`
  return (context.measureText(content).width * fontSize) / 100
}
