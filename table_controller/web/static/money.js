// Amounts arrive as decimal strings and never become floats: sums are made in whole hundredths.

export function toHundredths(amount) {
  const [whole, fraction = ""] = amount.split(".");
  return BigInt(whole + fraction.padEnd(2, "0").slice(0, 2));
}

export function fromHundredths(hundredths) {
  const digits = (hundredths < 0n ? -hundredths : hundredths).toString().padStart(3, "0");
  return `${hundredths < 0n ? "-" : ""}${digits.slice(0, -2)}.${digits.slice(-2)}`;
}

/** The sum, or null if any amount is not known. */
export function sum(amounts) {
  if (amounts.includes(null)) return null;
  return fromHundredths(amounts.reduce((total, amount) => total + toHundredths(amount), 0n));
}

export const sign = (amount) => (/[1-9]/.test(amount) ? (amount.startsWith("-") ? -1 : 1) : 0);

/** Odds of "1.5" as [3, 2], whatever their sign. */
export function ratio(odds) {
  const [whole, fraction = ""] = odds.replace("-", "").split(".");
  const [win, stake] = [BigInt(whole + fraction), 10n ** BigInt(fraction.length)];
  let [a, b] = [win, stake];
  while (b) [a, b] = [b, a % b];
  return [win / a, stake / a];
}

export function knownLocale(locale) {
  try {
    return new Intl.Locale(locale.replaceAll("_", "-"));
  } catch {
    return new Intl.Locale("en");
  }
}

/** Formats for the house's locale and currency. With no currency, amounts are plain numbers. */
export function formats(localeName, currency) {
  const locale = knownLocale(localeName);
  const style = /^[A-Za-z]{3}$/.test(currency ?? "") ? { style: "currency", currency } : {};
  // Always room for two decimals: a currency that usually has none must not round what is due.
  const options = { ...style, minimumFractionDigits: 2, maximumFractionDigits: 2, trailingZeroDisplay: "stripIfInteger" };
  return {
    number: new Intl.NumberFormat(locale).format,
    amount: new Intl.NumberFormat(locale, options).format,
    net: new Intl.NumberFormat(locale, { ...options, signDisplay: "exceptZero" }).format,
  };
}
