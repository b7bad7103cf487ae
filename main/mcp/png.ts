// Draws SVG as PNG, with resvg and the app's own font.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { initWasm, Resvg } from '@resvg/resvg-wasm'
import { installed } from '../hosts/local/installation'

const FOLDER = installed('dist/pictures')
const FAMILY = 'Inter'

let ready: Promise<void> | undefined

export async function pngOf(svg: string, width: number): Promise<Buffer> {
  await (ready ??= initWasm(readFileSync(join(FOLDER, 'resvg.wasm'))))
  const fonts = readdirSync(FOLDER).filter((name) => name.endsWith('.woff2'))
  const drawing = new Resvg(svg, {
    fitTo: { mode: 'width', value: width },
    font: {
      fontBuffers: fonts.map((name) => readFileSync(join(FOLDER, name))),
      defaultFontFamily: FAMILY,
      sansSerifFamily: FAMILY,
    },
  })
  const picture = drawing.render()
  try {
    return Buffer.from(picture.asPng())
  } finally {
    picture.free()
    drawing.free()
  }
}
