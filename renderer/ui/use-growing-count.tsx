import { startTransition, useEffect, useRef, useState } from 'react'

const FIRST = 36
const MORE = 12

function Sentinel({ onNear }: { onNear(): void }) {
  const element = useRef<HTMLDivElement>(null)
  useEffect(() => {
    const root = element.current!.closest('[data-scrolls]')
    const observer = new IntersectionObserver(
      (entries) => entries.at(-1)!.isIntersecting && onNear(),
      { root, rootMargin: '1200px' },
    )
    observer.observe(element.current!)
    return () => observer.disconnect()
  }, [onNear])
  return <div ref={element} />
}

/** How many items of a long list to draw. It grows whenever `more`, put after them, comes near the screen. */
export function useGrowingCount() {
  const [count, setCount] = useState(FIRST)
  return { count, more: <Sentinel onNear={() => startTransition(() => setCount(count + MORE))} /> }
}
