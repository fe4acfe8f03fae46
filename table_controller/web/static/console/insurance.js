// Insurance and even money, while the dealer offers them.

import { el } from "../dom.js";
import { fromHundredths, toHundredths } from "../money.js";
import { button } from "./keys.js";
import { confirmBreach } from "./sheet.js";
import { forThisRound, key, onFelt, stakesOn, table } from "./table.js";
import { t } from "./texts.js";

function half(amount) {
  const { insurance_rounds_up, smallest_chip, currency_decimals } = table.info.rules;
  const unit = insurance_rounds_up ? toHundredths(String(smallest_chip)) : 10n ** BigInt(2 - currency_decimals);
  const roundingUp = insurance_rounds_up ? 2n * unit - 1n : 0n;
  return fromHundredths(((toHundredths(amount) + roundingUp) / (2n * unit)) * unit);
}

/** A bettor's buttons, which lie under the box. One tap insures for half the stake, and another takes it off. */
function drawOffers({ box, bettor, amount }) {
  const { rules } = table.info;
  const hand = onFelt().hands.find((each) => each.box === box);
  const isShared = stakesOn(box, "main").length > 1;
  const who = isShared ? t("box_bettor", { box, bettor }) : t("box", { box });
  const offer = (words, prefix, action, isTaken, look) =>
    button(t(words, { who: isShared ? `${box}/${bettor}` : box }), `${prefix}${box}${isShared ? bettor : ""}`, action, {
      vars: { column: box + 1 },
      "aria-label": t(words, { who }),
      "aria-pressed": String(isTaken),
      ...look,
    });
  if (hand?.even_money.includes(bettor)) return offer("took_even_money", ".-", () => key({ do: "even_money", box, bettor, withdrawn: true }), true);

  const insured = stakesOn(box, "insurance").find((stake) => stake.bettor === bettor);
  const premium = insured ? insured.amount : amount && half(amount);
  const isForbidden = !insured && !rules.insure_blackjack && hand?.blackjack;
  async function insure() {
    const keyIt = forThisRound();
    if (isForbidden && !(await confirmBreach(t("insure", { who }), t("blackjack_may_not_insure")))) return;
    keyIt({ do: "insure", box, bettor, amount: insured ? "0" : premium });
  }
  const look = isForbidden ? { kind: "forbidden", hint: t("not_allowed") } : { hint: premium && table.format.amount(premium) };
  return [
    rules.even_money && hand?.blackjack && !insured && offer("take_even_money", ".-", () => key({ do: "even_money", box, bettor }), false),
    offer(insured ? "insured" : "insure", ".", insure, Boolean(insured), look),
  ];
}

export function drawInsurance() {
  return el(".insurance", { vars: { columns: table.info.rules.boxes + 1 } },
    button(t("close_insurance"), ".0", () => key({ do: "insurance" }), { kind: "outlined" }),
    onFelt().stakes.filter((stake) => stake.bet === "main").map(drawOffers));
}
