import { useEffect, useRef } from 'react'
import { create } from 'zustand'
import { invalidate, useRequest } from '../api/queries'

/** Set while the user looks at what is left of a damaged catalog. */
export const useIsBrowsing = create(() => false)

/** Reloads the page when the trouble is over, since all that it holds is of the old catalog. */
export function useTrouble() {
  const trouble = useRequest('catalog.trouble', {}).data
  const wasTroubled = useRef(false)
  useEffect(() => {
    if (wasTroubled.current && !trouble) location.reload()
    wasTroubled.current = !!trouble
    // The catalog may have been replaced from a terminal, which pushes no event.
    const check = () => trouble && invalidate('catalog.trouble')
    addEventListener('focus', check)
    return () => removeEventListener('focus', check)
  }, [trouble])
  return trouble
}
