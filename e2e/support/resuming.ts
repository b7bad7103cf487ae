/**
 * Saves every 10 steps, and crashes 25 steps after its start. So it needs two attempts for its 40.
 */
export const CRASHING_TRAINER = `#!/bin/sh
[ "$1" = --resume ] && start=$(cat "$2") || start=0
mkdir -p 'my out'
for step in $(seq $((start + 1)) 40); do
  echo "step $step loss 0.$((100 - step))"
  [ $((step % 10)) != 0 ] || echo $step >"my out/ckpt_$step.pt"
  [ $step != $((start + 25)) ] || { echo 'RuntimeError: CUDA error: uncorrectable ECC error'; exit 1; }
done
`

export const RETRYING = ['--retry', '3', '--resume-with', '--resume {checkpoint}']

export const curveUpTo = (last) =>
  Array.from({ length: last }, (_, index) => [index + 1, (99 - index) / 100])
