import { useMemo } from 'react'
import { useStore } from 'zustand'
import { formatCount } from '@shared/display'
import type { StepLink } from './step-link'

/** It stops at each step that any card has. At its right end it follows a live run. */
export function StepSlider({ link }: { link: StepLink }) {
  const { step, stepsOf } = useStore(link)
  const steps = useMemo(
    () => [...new Set(Object.values(stepsOf).flat())].sort((a, b) => a - b),
    [stepsOf],
  )
  if (steps.length < 2) return null
  const last = steps.length - 1
  const at =
    step === null
      ? last
      : Math.max(
          0,
          steps.findLastIndex((one) => one <= step),
        )
  const words = `Step ${formatCount(Math.round(steps[at]!))}`
  return (
    <div className="row grow step-slider">
      <span aria-hidden>{words}</span>
      <input
        type="range"
        aria-label="Step"
        aria-valuetext={words}
        min={0}
        max={last}
        value={at}
        onChange={({ target: { valueAsNumber } }) =>
          link.setState({ step: valueAsNumber === last ? null : steps[valueAsNumber]! })
        }
      />
    </div>
  )
}
