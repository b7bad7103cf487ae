// What the name of a file or a folder says about a checkpoint.

const WEIGHTS =
  /\.(pt|pth|pth\.tar|ckpt|safetensors|h5|keras|pdparams|msgpack|nemo|cbm|gguf|onnx)$|^(?=.*(model|checkpoint|ckpt|weights|snapshot)).*\.(bin|pkl|tar|npz|zip|joblib)$/i
/** `checkpoint-500`, `checkpoint_000007`, `global_step500`, `iter_0000500`, `epoch_3`, `best_model`. */
const FOLDER =
  /^((checkpoint|ckpt|model|snapshot)s?[-_]?|(\w+[-_])?(global_)?(step|iter|epoch)[-_=]?)\d+$|^(best|last|latest|final)[-_](model|checkpoint|ckpt)$|^checkpoint[-_](best|last|final)$/i
/** A checkpoint's other parts, and data that is saved as weights are. */
const NO_MODEL =
  /^(optim(izer)?|scheduler|scaler|rng_state|training_args|tokenizer|vocab|data(set)?|features|embeddings|predictions|preds)(\b|_)/i

export const lastNameOf = (path: string): string => path.split(/[\\/]/).findLast(Boolean) ?? ''

export const isWeightsFile = (name: string): boolean => WEIGHTS.test(name) && !NO_MODEL.test(name)

export const isCheckpointFolder = (name: string): boolean => FOLDER.test(name)

/** A folder in which a job collects its checkpoints. */
export const holdsCheckpoints = (name: string): boolean =>
  /^(checkpoints?|ckpts?|weights|snapshots|saved_models)$/i.test(name)

/** The checkpoint that a path is or lies in: `out/checkpoint-5` for `out/checkpoint-5/config.json`. */
export function checkpointIn(path: string): string | null {
  const names = path.split(/(?=[\\/])/)
  const at = names.findLastIndex((name) => isCheckpointFolder(lastNameOf(name)))
  // `model_1/best.pt` is a file in a run's folder.
  const isPart = at >= 0 && /^(checkpoint|global_step|iter)/i.test(lastNameOf(names[at]!))
  if (at === names.length - 1 || isPart) return names.slice(0, at + 1).join('')
  return isWeightsFile(lastNameOf(path)) ? path : null
}

const countIn = (text: string, pattern: RegExp) => {
  const digits = pattern.exec(text)?.[1]
  return digits === undefined ? null : Number(digits.replaceAll(',', ''))
}

/** A bare number, as in `model_10.pt` or Ray's `checkpoint_000007`, may count anything. */
export const stepInName = (text: string): number | null =>
  countIn(text, /(?:(?<![a-z])(?:step|iter(?:ation)?)s?[-_=: ]{0,2}|^checkpoint-)(\d+(?:,\d{3})*)/i)

export const epochInName = (text: string): number | null =>
  countIn(text, /(?<![a-z])(?:epoch|ep)[-_=: ]{0,2}(\d+)/i)
