let collator: Intl.Collator | undefined

/** Puts `layer2` before `layer10`. Making a collator takes 20 ms, which a short command is spared. */
export const byName = (a: string, b: string): number =>
  (collator ??= new Intl.Collator('en', { numeric: true })).compare(a, b)
