import { useState } from 'react'
import { messageOf } from '@shared/errors'
import { Dialog } from '../ui/Dialog'
import { FormError } from '../ui/FormError'
import { LimitsField } from '../ui/LimitsField'
import { saveBlob } from '../ui/save-blob'
import { TextField } from '../ui/TextField'
import { addressOf, pdfOf, pngOf, svgOf } from './figure-files'
import {
  FIGURE_WIDTHS,
  MAX_LEGEND_ENTRIES,
  type FigureStyle,
  type Picture,
} from '@shared/charts/figure-frame'

interface Props {
  fileName: string
  style: FigureStyle
  /** Null until its curves have come. */
  picture: Picture | null
  entries: string[]
  onChange(style: FigureStyle): void
  onClose(): void
}

const FORMATS = [
  { extension: 'png', make: pngOf },
  { extension: 'pdf', make: pdfOf },
  { extension: 'svg', make: svgOf },
]

export const figureStyle = (
  own: Pick<FigureStyle, 'xLabel' | 'yLabel'> & Partial<FigureStyle>,
): FigureStyle => ({
  size: FIGURE_WIDTHS[1]!,
  title: '',
  names: {},
  hasLegend: true,
  xRange: [null, null],
  yRange: [null, null],
  ...own,
})

export function FigureDialog({ fileName, style, picture, entries, onChange, onClose }: Props) {
  const [error, setError] = useState<string | null>(null)
  const change = (fields: Partial<FigureStyle>) => {
    setError(null)
    onChange({ ...style, ...fields })
  }
  const save = (extension: string, making: Promise<Blob>) =>
    making.then(
      (blob) => saveBlob(blob, `${fileName}.${extension}`),
      (failure) => setError(messageOf(failure)),
    )
  const hasEntries = entries.length > 0 && entries.length <= MAX_LEGEND_ENTRIES

  return (
    <Dialog title="Save the chart" isWide onClose={onClose}>
      <div className="with-preview">
        <div className="form">
          <label className="labelled">
            <span>Width</span>
            <select
              value={FIGURE_WIDTHS.indexOf(style.size)}
              onChange={({ target }) => change({ size: FIGURE_WIDTHS[Number(target.value)]! })}
            >
              {FIGURE_WIDTHS.map(({ name }, at) => (
                <option key={name} value={at}>
                  {name}
                </option>
              ))}
            </select>
          </label>
          <TextField label="Title" value={style.title} onChange={(title) => change({ title })} />
          <div className="form-columns">
            <TextField
              label="Name of the x axis"
              value={style.xLabel}
              onChange={(xLabel) => change({ xLabel })}
            />
            <TextField
              label="Name of the y axis"
              value={style.yLabel}
              onChange={(yLabel) => change({ yLabel })}
            />
            <LimitsField
              label="X range"
              limits={style.xRange}
              onChange={(xRange) => change({ xRange })}
            />
            <LimitsField
              label="Y range"
              limits={style.yRange}
              onChange={(yRange) => change({ yRange })}
            />
          </div>
          {hasEntries && (
            <div className="legend-fields">
              <label className="row">
                <input
                  type="checkbox"
                  checked={style.hasLegend}
                  onChange={({ target }) => change({ hasLegend: target.checked })}
                />
                Legend
              </label>
              {(style.hasLegend ? [...new Set(entries)] : []).map((name) => (
                <input
                  key={name}
                  className="field"
                  aria-label={`Legend for ${name}`}
                  placeholder="Left out"
                  defaultValue={Object.hasOwn(style.names, name) ? style.names[name] : name}
                  onChange={({ target }) =>
                    change({ names: { ...style.names, [name]: target.value } })
                  }
                />
              ))}
            </div>
          )}
        </div>
        {picture && (
          <img className="figure" alt={`Preview of ${style.yLabel}`} src={addressOf(picture)} />
        )}
      </div>
      <FormError error={error} />
      <div className="actions">
        {FORMATS.map(
          ({ extension, make }) =>
            make && (
              <button
                key={extension}
                className={extension === 'svg' ? 'button primary' : 'button'}
                disabled={!picture}
                onClick={() => save(extension, make(picture!))}
              >
                Save {extension.toUpperCase()}
              </button>
            ),
        )}
      </div>
    </Dialog>
  )
}
