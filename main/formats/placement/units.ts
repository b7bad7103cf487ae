// A trainer may print `950ms` and then `1.05s`. A series keeps the unit of its first point.

const SCALES: Record<string, number>[] = [
  { us: 1e-3, µs: 1e-3, ms: 1, s: 1e3, sec: 1e3, m: 6e4, min: 6e4, h: 3.6e6 },
  // Memory is counted in powers of two, whichever way its unit is spelt.
  { KB: 1, KiB: 1, M: 2 ** 10, MB: 2 ** 10, MiB: 2 ** 10, G: 2 ** 20, GB: 2 ** 20, GiB: 2 ** 20 },
]

/** The value is left as it is where the two units do not measure the same. */
export function inUnit(value: number, printed: string | null, wanted: string | null): number {
  if (printed === wanted || printed === null || wanted === null) return value
  const scale = SCALES.find((one) => Object.hasOwn(one, printed) && Object.hasOwn(one, wanted))
  return scale ? Number(((value * scale[printed]!) / scale[wanted]!).toPrecision(15)) : value
}
