// Turns a figure into a file.
import { POINTS_PER_INCH, type Picture } from '@shared/charts/figure-frame'

const DOTS_PER_INCH = 600
const MOST_DOTS = 4200
/** What PDF's built-in Helvetica has. */
const NOT_IN_PDF = /[^ -~\xa0-ÿ–—‘’“”•…€]/u

export const svgOf = async ({ svg }: Picture): Promise<Blob> =>
  new Blob([svg], { type: 'image/svg+xml' })

export const addressOf = ({ svg }: Picture): string =>
  `data:image/svg+xml,${encodeURIComponent(svg)}`

export async function pngOf(picture: Picture): Promise<Blob> {
  const image = Object.assign(new Image(), { src: addressOf(picture) })
  await image.decode()
  const scale = Math.min(DOTS_PER_INCH / POINTS_PER_INCH, MOST_DOTS / picture.width)
  const canvas = new OffscreenCanvas(
    Math.round(picture.width * scale),
    Math.round(picture.height * scale),
  )
  canvas.getContext('2d')!.drawImage(image, 0, 0, canvas.width, canvas.height)
  return canvas.convertToBlob()
}

/** A report leaves the PDF libraries out, which are as large as the rest of it. */
export const pdfOf =
  import.meta.env.MODE === 'report'
    ? null
    : async ({ svg, width, height }: Picture): Promise<Blob> => {
        const root = new DOMParser().parseFromString(svg, 'image/svg+xml').documentElement
        const [stranger] = NOT_IN_PDF.exec(root.textContent ?? '') ?? []
        if (stranger)
          throw new Error(`The PDF's font has no "${stranger}". Reword that label, or save an SVG.`)
        const [{ jsPDF }, { svg2pdf }] = await Promise.all([import('jspdf'), import('svg2pdf.js')])
        const orientation = width > height ? 'landscape' : 'portrait'
        const pdf = new jsPDF({
          unit: 'pt',
          format: [width, height],
          orientation,
          compress: true,
          putOnlyUsedFonts: true,
        })
        root.setAttribute('width', String(width))
        root.setAttribute('height', String(height))
        await svg2pdf(root, pdf, { width, height })
        return pdf.output('blob')
      }
