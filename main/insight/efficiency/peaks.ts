// Dense peaks, with 32-bit accumulation and no sparsity. Data sheets often headline twice these.

type Peaks = [fp32: number | null, tf32: number | null, half: number, fp8: number | null]

export interface GpuModel {
  /** As the driver prints them, less the maker. The first is shown; any short ones are for users. */
  names: string[]
  teraflops: Peaks
  gigabytesPerSecond: number | null
  lacksBf16: boolean
}

const gpu = (
  names: string[],
  teraflops: Peaks,
  gigabytesPerSecond: number | null,
  lacksBf16 = false,
): GpuModel => ({
  names,
  teraflops,
  gigabytesPerSecond,
  lacksBf16,
})

const A100: Peaks = [19.5, 156, 312, null]
const HOPPER: Peaks = [67, 494.5, 989, 1979]
const BLACKWELL: Peaks = [80, 1125, 2250, 4500]
const GRACE_BLACKWELL: Peaks = [80, 1250, 2500, 5000]
const MI300X: Peaks = [163.4, 653.7, 1307, 2610]

const GPUS = [
  gpu(['V100-SXM2-16GB', 'V100-SXM2-32GB', 'V100 SXM2'], [15.7, null, 125, null], 900, true),
  gpu(['V100-PCIE-32GB', 'V100-PCIE-16GB', 'V100 PCIe'], [14, null, 112, null], 900, true),
  gpu(['T4'], [8.1, null, 65, null], 320, true),
  gpu(['A10'], [31.2, 62.5, 125, null], 600),
  gpu(['A10G'], [null, null, 70, null], 600),
  gpu(['A30'], [null, null, 165, null], 933),
  gpu(['A40'], [37.4, 74.8, 149.7, null], 696),
  gpu(['A100-SXM4-40GB', 'A100-PCIE-40GB', 'A100 40GB'], A100, 1555),
  gpu(['A100-SXM4-80GB', 'A100 SXM 80GB'], A100, 2000),
  gpu(['A100 80GB PCIe'], A100, 1940),
  gpu(['A100', 'A100 80GB', 'A100 SXM', 'A100 SXM4', 'A100 PCIe'], A100, null),
  gpu(['A800-SXM4-80GB', 'A800 80GB PCIe', 'A800'], A100, null),
  gpu(['L4'], [30.3, 60, 121, 242], 300),
  gpu(['L40S'], [91.6, 183, 362, 733], 864),
  gpu(['H100 80GB HBM3', 'H100 SXM', 'H100 SXM5', 'H100 SXM5 80GB', 'H100 SXM 80GB'], HOPPER, 3350),
  gpu(['H100 PCIe', 'H100 PCIe 80GB'], [51.2, 378, 756, 1513], 2000),
  gpu(['H100 NVL'], [60, 417.5, 835.5, 1671], 3900),
  gpu(['H200', 'H200 SXM'], HOPPER, 4800),
  gpu(['H200 NVL'], [60, 420, 836, 1672], 4800),
  gpu(['GH200 480GB'], HOPPER, 4000),
  gpu(['GH200 120GB', 'GH200 144G HBM3e', 'GH200'], HOPPER, null),
  gpu(['B200'], BLACKWELL, 8000),
  gpu(['B300 SXM6 AC', 'B300'], BLACKWELL, 8000),
  gpu(['GB200'], GRACE_BLACKWELL, 8000),
  gpu(['GB300'], GRACE_BLACKWELL, 8000),
  gpu(['RTX 3090'], [35.6, 35.6, 71, null], 936),
  gpu(['RTX 4090'], [82.6, 82.6, 165.2, 330.3], 1008),
  gpu(['RTX 5090'], [104.8, null, 209.5, 419], 1792),
  gpu(['RTX A6000', 'A6000'], [38.7, 77.4, 154.8, null], 768),
  gpu(['RTX 6000 Ada Generation', 'RTX 6000 Ada'], [91.1, 182, 364, 728], 960),
  gpu(['RTX PRO 6000 Blackwell Workstation Edition'], [126, 251.9, 503.8, 1007.6], 1792),
  gpu(
    ['RTX PRO 6000 Blackwell Max-Q Workstation Edition', 'RTX PRO 6000 Max-Q'],
    [109.7, 219.5, 438.9, 877.9],
    1792,
  ),
  // Its data sheet gives a round 1 PFLOP/s with sparsity. Clusters and clouds mean it by the short names.
  gpu(
    ['RTX PRO 6000 Blackwell Server Edition', 'RTX PRO 6000 Blackwell', 'RTX PRO 6000'],
    [120, 234, 500, 1000],
    1597,
  ),
  // Each of its two dies shows as a device.
  gpu(['MI250X'], [23.95, null, 191.5, null], 1640),
  gpu(['MI300A'], [null, null, 980.6, null], 5300),
  gpu(['MI300X'], MI300X, 5300),
  gpu(['MI325X'], MI300X, 6000),
  gpu(['MI355X'], [157.3, null, 2500, 5000], 8000),
]

const MAKERS = /^(nvidia|tesla|geforce|amd|instinct)$/

const wordsOfName = (name: string) =>
  (name.toLowerCase().match(/[a-z\d]+/g) ?? []).filter((word) => !MAKERS.test(word))

/** Slurm's types are the driver's names in any spelling: `nvidia_h100_80gb_hbm3`, `rtx4090`, `a100-80g`. */
const keyOf = (name: string) =>
  wordsOfName(name)
    .map((word) => word.replace(/^(\d+)gb?$/, '$1'))
    .join('')

/** By the whole name, since an A10, an A10G, an A100 and a MIG slice of one are all different. */
export function findGpu(name: string): GpuModel | undefined {
  const wanted = keyOf(name)
  return GPUS.find(({ names }) => names.some((one) => keyOf(one) === wanted))
}

/** The cards that a name such as "H100" may mean. */
export function variantsOf(name: string): string[] {
  const [model] = wordsOfName(name)
  return GPUS.map(({ names }) => names[0]!).filter(
    (one) => model !== 'rtx' && wordsOfName(one)[0] === model,
  )
}

/** In FLOP/s. Null if the card lacks the precision, or its rate is not known. */
export function peakOf(
  { teraflops: [fp32, tf32, half, fp8], lacksBf16 }: GpuModel,
  precision: string,
): number | null {
  const teraflops = { fp32, tf32, fp16: half, bf16: lacksBf16 ? null : half, fp8 }[precision]
  return teraflops ? teraflops * 1e12 : null
}
