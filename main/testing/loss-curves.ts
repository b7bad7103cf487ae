// Healthy runs of several families, and faults to plant in them. A course is a list of rows:
// { step, ms, values }, where `ms` is the time since the row before.

export function seeded(seed) {
  let state = Math.imul(seed, 0x9e3779b1) >>> 0
  const uniform = () => {
    state = (state + 0x6d2b79f5) >>> 0
    const mixed = Math.imul(state ^ (state >>> 15), state | 1)
    const again = mixed ^ (mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61))
    return ((again ^ (again >>> 14)) >>> 0) / 2 ** 32
  }
  const normal = () => Math.sqrt(-2 * Math.log(1 - uniform())) * Math.cos(2 * Math.PI * uniform())
  return { uniform, normal, between: (low, high) => low + (high - low) * uniform() }
}

const rows = (count, rowAt) => Array.from({ length: count }, (_, index) => rowAt(index + 1))
const decay = (step, from, to, pace) => to + (from - to) / (1 + step / pace)

function supervised(random, count, { from, to, noise, extra = () => ({}) }) {
  const wobble = (size) => Math.exp(size * random.normal())
  return rows(count, (step) => {
    const level = decay(step, from, to, count / 30)
    const evaluates = step % Math.round(count / 40) === 0
    return {
      step,
      // The row after an evaluation is late.
      ms: 2000 * wobble(0.04) + (step % Math.round(count / 40) === 1 ? 45_000 : 0),
      values: {
        loss: level * wobble(noise),
        ...extra(step),
        ...(evaluates && { val_loss: 1.05 * level * wobble(0.01) }),
      },
    }
  })
}

/** Families whose loss is expected to fall. */
export const STEADY = {
  'language model': (random, count = 800) =>
    supervised(random, count, {
      from: 11,
      to: 2.8,
      noise: 0.015,
      extra: (step) => ({ tokens_per_sec: Math.min(step, 4) * 1e4 * (1 + 0.03 * random.normal()) }),
    }),
  'fine-tune': (random, count = 400) =>
    supervised(random, count, { from: 1.6, to: 0.9, noise: 0.08 }),
  'small batches': (random, count = 800) =>
    supervised(random, count, { from: 2.3, to: 0.3, noise: 0.2 }),
  'fp16 with warm-up': (random, count = 600) =>
    supervised(random, count, {
      from: 6,
      to: 2,
      noise: 0.03,
      extra: (step) => ({
        grad_norm: step <= 14 || step % 150 === 0 ? Infinity : 1 + random.uniform(),
        step_time: step < 3 ? 30 : 2 + 0.1 * random.normal(),
      }),
    }).map((row) => {
      const warmUp = 0.8 + Math.min(0.2, row.step / 100)
      return { ...row, values: { ...row.values, loss: row.values.loss * warmUp } }
    }),
}

/** Families that look alarming in good health. */
export const NOISY = {
  diffusion: (random, count = 1500) =>
    rows(count, (step) => ({ step, ms: 900, values: { loss: 0.05 * Math.exp(random.normal()) } })),
  reinforcement: (random, count = 500) =>
    rows(count, (step) => ({
      step,
      ms: 3000 * Math.exp(0.3 * random.normal()),
      values: {
        reward: step / 5 + 30 * random.normal(),
        loss: (1 + step / 20) * Math.exp(random.normal()),
        policy_loss: 0.02 * random.normal(),
      },
    })),
  adversarial: (random, count = 600) =>
    rows(count, (step) => ({
      step,
      ms: 500,
      values: {
        loss_D: 0.6 + (random.uniform() < 0.01 ? 5 : 0.1 * random.uniform()),
        loss_G: 1 + step / 100 + random.uniform(),
      },
    })),
  'running mean of each epoch': (random, count = 1200) => {
    let sum = 0
    return rows(count, (step) => {
      const index = ((step - 1) % 200) + 1
      sum = (index > 1 ? sum : 0) + decay(step, 2, 0.2, 100) * Math.exp(0.6 * random.normal())
      const position = `Epoch ${Math.ceil(step / 200)}/6 [${index}/200]`
      return { step, position, ms: 300, values: { loss: sum / index } }
    })
  },
  'restart from zero': (random) => [...STEADY['fine-tune'](random), ...STEADY['fine-tune'](random)],
  'cosine restarts': (random, count = 900) =>
    rows(count, (step) => {
      const heat = 1 + 0.15 * (1 + Math.cos((Math.PI * (step % 300)) / 300)) * 0.5
      const loss = decay(step, 2.3, 0.5, 40) * heat * (1 + 0.04 * random.normal())
      return { step, ms: 1000, values: { loss } }
    }),
  'silent checkpoints': (random, count = 700) =>
    STEADY['fine-tune'](random, count).map((row) =>
      row.step % 200 === 1 ? { ...row, ms: 500_000 + 100_000 * random.uniform() } : row,
    ),
}

/** Each changes the rows from `at` on. */
export const FAULTS = {
  nan(course, at) {
    for (const { values } of course.slice(at)) if ('loss' in values) values.loss = NaN
  },
  spike(course, at, random) {
    const height = random.between(3, 8)
    const around = course.slice(at - 10, at).map(({ values }) => values.loss ?? 0)
    const tail = course.slice(at, at + 1 + Math.floor(random.between(0, 4)))
    for (const [index, { values }] of tail.entries())
      values.loss += ((height - 1) * Math.max(...around)) / 2 ** index
  },
  divergence(course, at, random) {
    const height = random.between(4, 10)
    for (const [index, { values }] of course.slice(at).entries()) {
      const factor = height ** (index / (course.length - at))
      for (const key of ['loss', 'val_loss']) if (key in values) values[key] *= factor
    }
  },
  overfit(course, at, random) {
    const rise = random.between(0.4, 1)
    for (const [index, { values }] of course.slice(at).entries()) {
      const share = index / (course.length - at)
      if ('val_loss' in values) values.val_loss *= 1 + rise * share
      values.loss *= 1 - 0.4 * share
    }
  },
  slowdown(course, at, random) {
    const factor = random.between(1.7, 4)
    for (const row of course.slice(at)) {
      row.ms *= factor
      if ('tokens_per_sec' in row.values) row.values.tokens_per_sec /= factor
      if ('step_time' in row.values) row.values.step_time *= factor
    }
  },
  stall(course, at, random) {
    course[at].ms += random.between(20, 180) * 60_000
  },
}

export const START = Date.UTC(2024, 2, 1)

export function logOf(course, start = START) {
  let time = start
  const lines = course.map(({ step, position = `step ${step}`, ms, values }) => {
    time += ms
    const stamp = new Date(time).toISOString()
    const print = ([key, value]) =>
      `${key}=${value === Infinity ? 'inf' : Number(value.toPrecision(5))}`
    const { val_loss, ...training } = values
    const line = (pairs) => `${stamp} ${position} ${Object.entries(pairs).map(print).join(' ')}\n`
    return line(training) + (val_loss === undefined ? '' : line({ val_loss }))
  })
  return lines.join('')
}

/** Plants a fault at a seeded place, and says whether a list of findings has caught it. */
export function plant(healthy, kind, random) {
  const course = structuredClone(healthy)
  const at = Math.floor(course.length * random.between(0.3, 0.7))
  FAULTS[kind](course, at, random)
  const reach = ['divergence', 'overfit'].includes(kind) ? course.length : 0.05 * course.length + 4
  const stepAt = (index) => course[Math.max(0, Math.min(course.length - 1, Math.round(index)))].step
  const isCaught = (findings) =>
    findings.some(
      (one) =>
        one.kind === kind && one.step >= stepAt(at - reach) && one.step <= stepAt(at + reach),
    )
  return { course, isCaught }
}

/** The course of a run that has been read, with its own losses, speed and times. */
export function courseOfRun(run, lossKey) {
  const byStep = (key) => new Map(key ? run.points(key, 'step') : [])
  const keyOf = (role) => run.series.find((one) => one.role === role)?.key
  const [loss, speed] = [byStep(lossKey), byStep(keyOf('tokens_per_s'))]
  const evaluations = [...byStep(keyOf('eval_loss'))]
  const times = run.points(lossKey, 'time').map(([seconds]) => seconds * 1000)
  const steps = [...loss.keys()]
  return steps.map((step, index) => {
    const held = evaluations.findLast(([at]) => at >= step && at < (steps[index + 1] ?? Infinity))
    return {
      step,
      ms: times.length === steps.length ? times[index] - (times[index - 1] ?? times[0]) : 10_000,
      values: {
        loss: loss.get(step),
        ...(speed.has(step) && { tokens_per_sec: speed.get(step) }),
        ...(held && { val_loss: held[1] }),
      },
    }
  })
}
