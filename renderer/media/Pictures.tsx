import { useState, type KeyboardEvent } from 'react'
import { formatCount } from '@shared/display'
import { Dialog } from '../ui/Dialog'
import type { LoadedItem, MediaViewProps } from './media-view'

const ZOOMS = [1, 2, 4, 8, 16]
/** A picture that is drawn larger than this, in times its own size, shows its pixels unblurred. */
const SHARP_FROM = 2

const ON_ITS_WAY = <span className="muted">On its way…</span>

function Zoomed({ item, title }: { item: LoadedItem; title: string }) {
  /** In screen pixels for each of the picture's. Null fits it to the window. */
  const [zoom, setZoom] = useState<number | null>(null)
  const [size, setSize] = useState<[number, number] | null>(null)
  const width = zoom && size ? (size[0] * zoom) / devicePixelRatio : undefined
  return (
    <>
      <div className="row">
        <span className="grow clip name muted">
          Step {formatCount(item.step)}
          {size && ` · ${size.join(' × ')}`}
          {item.caption && ` · ${item.caption}`}
        </span>
        {[null, ...ZOOMS].map((one) => (
          <button
            key={one}
            className="button"
            aria-pressed={one === zoom}
            data-autofocus={one === null || undefined}
            onClick={() => setZoom(one)}
          >
            {one ? `${one}×` : 'Fit'}
          </button>
        ))}
      </div>
      <div className="zoomed-picture" tabIndex={0} role="group" aria-label="Picture">
        <img
          src={item.url}
          alt={item.caption ?? title}
          className={width ? 'true-pixels' : 'fitted'}
          width={width}
          onLoad={({ currentTarget: image }) => {
            setSize([image.naturalWidth, image.naturalHeight])
            sharpenIfEnlarged(image)
          }}
        />
      </div>
      <p className="muted">The arrow keys go from step to step.</p>
    </>
  )
}

function sharpenIfEnlarged(image: HTMLImageElement): void {
  const scale = Math.min(
    image.clientWidth / image.naturalWidth,
    image.clientHeight / image.naturalHeight,
  )
  image.toggleAttribute('data-sharp', scale >= SHARP_FROM)
}

export function Pictures({ title, items, shown, onPick }: MediaViewProps) {
  const [enlarged, setEnlarged] = useState<number | null>(null)
  const { step } = shown[0]!
  function onKeyDown({ key, target }: KeyboardEvent) {
    if (!(target instanceof HTMLButtonElement)) return
    const next =
      key === 'ArrowRight'
        ? items.find((one) => one.step > step)
        : key === 'ArrowLeft' && items.findLast((one) => one.step < step)
    if (next) onPick(next.step)
  }
  return (
    <div className={shown.length > 1 ? 'pictures several' : 'pictures'} onKeyDown={onKeyDown}>
      {shown.map(({ url, caption }, at) => (
        <figure key={at}>
          {url ? (
            <button
              aria-label={`Enlarge picture ${at + 1} of ${title}`}
              onClick={() => setEnlarged(at)}
            >
              <img
                src={url}
                alt={caption ?? ''}
                onLoad={(event) => sharpenIfEnlarged(event.currentTarget)}
              />
            </button>
          ) : (
            ON_ITS_WAY
          )}
          {caption && (
            <figcaption className="muted name" title={caption}>
              {caption}
            </figcaption>
          )}
        </figure>
      ))}
      {enlarged !== null && (
        <Dialog title={title} isWide onClose={() => setEnlarged(null)}>
          <Zoomed item={shown[enlarged] ?? shown[0]!} title={title} />
        </Dialog>
      )}
    </div>
  )
}

export function Sounds({ title, shown }: MediaViewProps) {
  return shown.map(({ url, caption }, at) => (
    <figure key={at} className="sound">
      {url ? <audio controls src={url} aria-label={caption ?? title} /> : ON_ITS_WAY}
      {caption && <figcaption className="muted name">{caption}</figcaption>}
    </figure>
  ))
}
