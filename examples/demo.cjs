// Trains a small neural network to tell three spirals apart, with nothing but Node. It prints its
// progress as any trainer would, and knows nothing of Stepwatch.
//
//   stepwatch run -- node examples/demo.cjs --lr 0.01 --epochs 30
const { mkdirSync, writeFileSync } = require('node:fs')
const { setTimeout: pause } = require('node:timers/promises')
const { parseArgs } = require('node:util')

const { values: flags } = parseArgs({
  strict: false,
  options: {
    lr: { type: 'string', default: '0.01' },
    epochs: { type: 'string', default: '30' },
    hidden: { type: 'string', default: '48' },
    seed: { type: 'string', default: '1' },
    samples: { type: 'string' },
    // Real steps take time; this network's would be over before anyone could watch.
    'step-ms': { type: 'string', default: '60' },
  },
})
const [PEAK_LR, EPOCHS, HIDDEN] = [Number(flags.lr), Number(flags.epochs), Number(flags.hidden)]
const CLASSES = 3
const BATCH_SIZE = 32
const STEPS_PER_EPOCH = 40
const WARMUP_STEPS = 40
/** For each channel, its shade in the colour of each class. */
const BLUE_GREEN_RED = [
  [178, 0, 115],
  [114, 159, 158],
  [0, 230, 0],
]

let seed = Number(flags.seed)
const random = () => (seed = (seed * 1664525 + 1013904223) % 2 ** 32) / 2 ** 32
const gaussian = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random())

/** @typedef {{ input: number[], label: number }} Example */

/** @returns {Example} */
function drawExample() {
  const label = Math.floor(random() * CLASSES)
  const radius = 0.1 + 0.9 * random()
  const angle = (label / CLASSES) * 2 * Math.PI + radius * 7 + gaussian() * 0.35
  return { input: [2 * radius * Math.cos(angle), 2 * radius * Math.sin(angle)], label }
}

/** One weight, with its gradient and Adam's two running averages. @param {number} scale */
const weight = (scale) => ({ value: gaussian() * scale, gradient: 0, mean: 0, square: 0 })

/** Each unit has a weight per input, then a bias. @param {number} inputs @param {number} units */
const layer = (inputs, units) =>
  Array.from({ length: units }, () =>
    Array.from({ length: inputs + 1 }, () => weight(inputs ** -0.5)),
  )

const hiddenLayer = layer(2, HIDDEN)
const outputLayer = layer(HIDDEN, CLASSES)
const weights = [hiddenLayer, outputLayer].flat(2)

/** @param {number[]} numbers */
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0)

/** @param {typeof hiddenLayer} units @param {number[]} input */
const apply = (units, input) =>
  units.map((unit) => sum(unit.map(({ value }, at) => value * (input[at] ?? 1))))

/** Scores one example, and adds its gradients scaled by `share`. @param {Example} example @param {number} share */
function score({ input, label }, share) {
  const hidden = apply(hiddenLayer, input).map(Math.tanh)
  const odds = apply(outputLayer, hidden).map(Math.exp)
  const chances = odds.map((odd) => odd / sum(odds))

  const errors = chances.map((chance, at) => (chance - Number(at === label)) * share)
  outputLayer.forEach((unit, index) =>
    unit.forEach((one, at) => (one.gradient += (errors[index] ?? 0) * (hidden[at] ?? 1))),
  )
  hiddenLayer.forEach((unit, index) => {
    const blame = sum(
      outputLayer.map((output, at) => (errors[at] ?? 0) * (output[index]?.value ?? 0)),
    )
    unit.forEach(
      (one, at) => (one.gradient += blame * (1 - (hidden[index] ?? 0) ** 2) * (input[at] ?? 1)),
    )
  })
  return {
    loss: -Math.log(chances[label] ?? 0),
    correct: Number(chances[label] === Math.max(...chances)),
  }
}

/** @param {Example[]} examples @param {boolean} learns */
function pass(examples, learns) {
  const scores = examples.map((example) => score(example, learns ? 1 / examples.length : 0))
  return {
    loss: sum(scores.map(({ loss }) => loss)) / examples.length,
    accuracy: sum(scores.map(({ correct }) => correct)) / examples.length,
  }
}

/** One step of Adam. Returns the gradient's norm. @param {number} step @param {number} lr */
function update(step, lr) {
  const norm = Math.hypot(...weights.map(({ gradient }) => gradient))
  for (const one of weights) {
    one.mean = 0.9 * one.mean + 0.1 * one.gradient
    one.square = 0.999 * one.square + 0.001 * one.gradient ** 2
    one.value -=
      (lr * one.mean) / (1 - 0.9 ** step) / (Math.sqrt(one.square / (1 - 0.999 ** step)) + 1e-8)
    one.gradient = 0
  }
  return norm
}

/** Saves what the network calls each point of the plane, as a BMP. @param {string} path */
function drawPlane(path) {
  const [size, headerBytes] = [96, 54]
  const picture = Buffer.alloc(headerBytes + 3 * size * size)
  picture.write('BM')
  const fields = {
    2: picture.length,
    10: headerBytes,
    14: 40,
    18: size,
    22: size,
    26: 1 + (24 << 16),
  }
  for (const [at, value] of Object.entries(fields)) picture.writeUInt32LE(value, Number(at))
  for (let pixel = 0; pixel < size * size; pixel++) {
    const input = [pixel % size, Math.floor(pixel / size)].map((at) => (4.4 * at) / size - 2.2)
    const odds = apply(outputLayer, apply(hiddenLayer, input).map(Math.tanh)).map(Math.exp)
    BLUE_GREEN_RED.forEach((shades, channel) => {
      const mixed = sum(shades.map((shade, label) => shade * (odds[label] ?? 0))) / sum(odds)
      picture[headerBytes + 3 * pixel + channel] = mixed
    })
  }
  writeFileSync(path, picture)
}

async function train() {
  const validation = Array.from({ length: 400 }, drawExample)
  const total = EPOCHS * STEPS_PER_EPOCH
  console.log(
    `hidden_units: ${HIDDEN}\nbatch_size: ${BATCH_SIZE}\nnumber of parameters: ${weights.length}`,
  )
  if (flags.samples) {
    mkdirSync(String(flags.samples), { recursive: true })
    console.log(`Writing samples to ${flags.samples}/`)
  }

  for (let step = 1; step <= total; step++) {
    const lr =
      PEAK_LR * Math.min(step / WARMUP_STEPS, 0.55 + 0.45 * Math.cos((Math.PI * step) / total))
    const { loss, accuracy } = pass(Array.from({ length: BATCH_SIZE }, drawExample), true)
    const norm = update(step, lr)
    const position = `epoch ${Math.ceil(step / STEPS_PER_EPOCH)}/${EPOCHS} | global step ${step}/${total}`
    console.log(
      `${position} | loss ${loss.toFixed(4)} | acc ${accuracy.toFixed(3)} | grad norm ${norm.toFixed(3)} | lr ${lr.toExponential(2)}`,
    )

    if (step % STEPS_PER_EPOCH === 0) {
      const held = pass(validation, false)
      if (flags.samples) drawPlane(`${flags.samples}/plane_step_${step}.bmp`)
      console.log(
        `\x1b[36m${position} | val loss ${held.loss.toFixed(4)} | val acc ${held.accuracy.toFixed(3)}\x1b[0m`,
      )
    }
    await pause(Number(flags['step-ms']))
  }
  console.log('\x1b[32mTraining complete\x1b[0m')
}

void train()
