// Lines that say that training came to its end.
import { OWN_EXIT } from './ending-rules'

const TRAINING = String.raw`(?:training|fine-?tuning|pre-?training|optimi[sz]ation)`
const anyOf = (...patterns: string[]) => new RegExp(patterns.join('|'), 'i')

const STATED_END = anyOf(
  String.raw`\b(?:${TRAINING}|train) (?:has |is |was |process |run |job |loop )?(?:successfully )?(?:complete|completed|finished|done|ended)\b`,
  String.raw`\b(?:finish(?:ed)?|done|completed|end of) (?:with )?(?:the )?${TRAINING}\b`,
  String.raw`\`Trainer\.fit\` stopped|\d epochs completed in|after training is done|Signaling Trainer to stop`,
  String.raw`^Training time \d+:\d\d|^Successfully completed\.$`,
  String.raw`\b${TRAINING} (?:of|for|on) [^,.;]{1,40} (?:is|has|was) (?:been )?(?:complete|finished|done)`,
  String.raw`\b(?:process|worker) \d+ exit(?:s|ed) successfully`,
  // Spanish, Portuguese, French, Italian, German, Russian, Chinese, Japanese and Korean.
  String.raw`(?:entrenamiento|treinamento|treino|entra[iî]nement|addestramento) (?:\S+ )?(?:termin|finaliz|complet|conclu|fini)`,
  String.raw`training (?:\S+ )?(?:abgeschlossen|beendet)|обучение (?:завершено|окончено)`,
  String.raw`(?:训练|訓練|微调)已?(?:全部)?(?:完成|结束|完毕)|(?:学習|訓練)が?(?:完了|終了)|(?:학습|훈련)이? ?(?:완료|종료)`,
  String.raw`process to finish\.\.\. \(success\)`,
)

/** Before the first step, the same words describe a plan. */
const END_ONCE_BEGUN = anyOf(
  String.raw`\bearly[ -]stop(?:ping)?(?: (?:was |has been )?triggered| at| after| on|, best|\W*$)`,
  String.raw`\bearly[ -]stopped|\bstopp(?:ing|ed) (?:training )?early|\bstopping training\b`,
  String.raw`\bepochs\. Stopping\.$|Did not meet early stopping`,
  String.raw`\btotal training time\b|\bsaved (?:the )?final (?:model|weights|adapter)|^Solved!`,
  String.raw`\bfinal (?:model|weights) saved|最终模型已?保存|\b${TRAINING} took\b|\bend ${TRAINING}\b`,
  String.raw`^\W*(?:run|job|experiment) (?:complete|completed|finished)\b(?! with (?:error|exit))`,
  String.raw`${OWN_EXIT}0\b`,
)

const ONLY_A_PART =
  /\bepoch \d+\W+(?:training|train) |\b(?:training|complete|completed|finished|done) (?:of |for |on )?(?:epoch|step|batch|fold|round|client)\b/i

export function statesCompletion(line: string, hasBegun: boolean): boolean {
  return (
    (STATED_END.test(line) && !ONLY_A_PART.test(line)) || (hasBegun && END_ONCE_BEGUN.test(line))
  )
}

/** Says that something is done. That is the training only where it directly follows a metric. */
export const isBareDone = (line: string): boolean =>
  /^\W{0,8}(?:all )?(?:done|finished)\W{0,8}$/i.test(line)
