// What a flavor of hardware says of a job's GPUs and their price.
import type { FactValues } from '@shared/model'
import { isObject } from '../../formats/structured/json'

/** Each model as nvidia-smi names it, with its flavors' dollars per hour in August 2026. */
const GPUS: { model: RegExp; name: string; prices: Record<string, number> }[] = [
  { model: /\bT4\b/i, name: 'Tesla T4', prices: { 't4-small': 0.4, 't4-medium': 0.6 } },
  { model: /\bL4\b/i, name: 'NVIDIA L4', prices: { l4x1: 0.8, l4x4: 3.8 } },
  {
    model: /\bA10G\b/i,
    name: 'NVIDIA A10G',
    prices: { 'a10g-small': 1, 'a10g-large': 1.5, 'a10g-largex2': 3, 'a10g-largex4': 5 },
  },
  { model: /\bL40S\b/i, name: 'NVIDIA L40S', prices: { l40sx1: 1.8, l40sx4: 8.3, l40sx8: 23.5 } },
  {
    model: /\bA100\b/i,
    name: 'NVIDIA A100-SXM4-80GB',
    prices: { 'a100-large': 2.5, a100x4: 10, a100x8: 20 },
  },
  {
    model: /\bH200\b/i,
    name: 'NVIDIA H200',
    prices: { h200: 5, h200x2: 10, h200x4: 20, h200x8: 40 },
  },
  {
    model: /\bRTX PRO 6000\b/i,
    name: 'NVIDIA RTX PRO 6000 Blackwell Server Edition',
    prices: {
      'rtx-pro-6000': 2.75,
      'rtx-pro-6000x2': 5.5,
      'rtx-pro-6000x4': 11,
      'rtx-pro-6000x8': 22,
    },
  },
]

const UNITS_PER_HOUR = new Map([
  ['second', 3600],
  ['minute', 60],
  ['hour', 1],
])

function facts(gpu: string, gpus: number, dollarsPerHour: number): FactValues {
  const price = Number((dollarsPerHour / gpus).toFixed(4))
  return { gpu, gpus, ...(price > 0 && { price_per_gpu_hour: price }) }
}

function factsInTable(flavor: string): FactValues {
  const gpu = GPUS.find(({ prices }) => Object.hasOwn(prices, flavor))
  return gpu ? facts(gpu.name, Number(/x(\d+)$/.exec(flavor)?.[1] ?? 1), gpu.prices[flavor]!) : {}
}

/** `hardware` is the Hub's live list. The table answers for what that lacks. */
export function factsOfFlavor(flavor: string, hardware: unknown[]): FactValues {
  const listed = hardware.filter(isObject).find(({ name }) => name === flavor)
  if (!listed || !isObject(listed.accelerator)) return factsInTable(flavor)
  const { type = 'gpu', model, manufacturer, quantity } = listed.accelerator
  if (String(type).toLowerCase() !== 'gpu' || typeof model !== 'string') return factsInTable(flavor)

  const name =
    GPUS.find((gpu) => gpu.model.test(model))?.name ??
    (/^nvidia$/i.test(String(manufacturer)) && !/nvidia/i.test(model) ? `NVIDIA ${model}` : model)
  const unitCost = Number(listed.unitCostMicroUSD) / 1e6 || Number(listed.unitCostUSD)
  const perHour = unitCost * (UNITS_PER_HOUR.get(String(listed.unitLabel ?? 'minute')) ?? NaN)
  // A price by the minute is a rounded sixtieth of whole cents.
  const dollars = Math.round(perHour * 100) / 100
  return { ...factsInTable(flavor), ...facts(name, Number(quantity) || 1, dollars) }
}
