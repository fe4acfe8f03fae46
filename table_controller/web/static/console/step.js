// What is due now, in words.

import { handName, isAsked, isChecking, isWeighing, onFelt, table } from "./table.js";
import { t } from "./texts.js";

export function stepText() {
  const { step, mode, burns_due, stop_dealing } = table.view;
  const round = onFelt();
  const hand = handName(step.target);
  if (stop_dealing) return t("step_stop");
  if (isChecking()) return t("step_confirm");
  if (isWeighing() && mode === "playing") return t(isAsked() ? "step_answer" : "step_weighing");
  switch (step.kind) {
    case "not_playing":
      return t(`mode_${mode}`);
    case "burn":
      return burns_due > 1 ? t("step_burns", { number: burns_due }) : t("step_burn");
    case "deal":
      return step.is_hole ? t("step_hole") : t("step_deal", { hand });
    case "decision":
      return t(step.soft ? "step_decision_soft" : "step_decision", { hand, total: step.total });
    case "card":
      return t(round.hands.find((each) => each.box === step.target.box && each.hand === step.target.hand)?.doubled ? "step_double_card" : "step_second_card", { hand });
    case "face":
      return t("step_face", { hand: handName(round.record.cards.find((each) => each.number === step.card_number)?.to ?? step.target) });
    case "complete":
      return t(round.status === "held" ? "step_held" : "step_complete");
    default:
      return t(`step_${step.kind}`, { hand });
  }
}
