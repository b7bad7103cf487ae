import { expect, test } from 'vitest'
import { findGpu, peakOf, variantsOf } from './peaks'

test.each([
  ['nvidia_h100_80gb_hbm3', 989],
  ['nvidia_h100_nvl', 835.5],
  ['nvidia_a100-sxm4-80gb', 312],
  ['a100_80g', 312],
  ['nvidia_geforce_rtx_4090', 165.2],
  ['rtx4090', 165.2],
  ['nvidia_l40s', 362],
  ['amd_instinct_mi300x', 1307],
  ['NVIDIA GB200', 2500],
  ['NVIDIA RTX PRO 6000 Blackwell Server Edition', 500],
  ['nvidia_rtx_pro_6000_blackwell_workstation_edition', 503.8],
  ['NVIDIA RTX PRO 6000 Blackwell Max-Q Workstation Edition', 438.9],
  ['rtxpro6000', 500],
])('%s peaks at %d TFLOP/s in bf16', (name, teraflops) => {
  expect(peakOf(findGpu(name), 'bf16') / 1e12).toBeCloseTo(teraflops)
})

test.each([
  'h100',
  'nvidia_h100_80gb_hbm3_3g.40gb',
  'a100_1g.5gb',
  'rtx6000',
  'RTX 4090 Laptop GPU',
])('%s is not taken for a card whose name is like it', (name) =>
  expect(findGpu(name)).toBeUndefined(),
)

test("a type of Slurm's that may be several cards names them", () => {
  expect(variantsOf('nvidia_h100')).toEqual(['H100 80GB HBM3', 'H100 PCIe', 'H100 NVL'])
})
