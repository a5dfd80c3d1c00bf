/** A number as JSON spells it: its digits, and the power of ten that they are to be multiplied by. */
function decimalOf(value: number): [digits: bigint, exponent: number] {
  const [mantissa = "", exponent] = value.toExponential().split("e");
  const [whole, fraction = ""] = mantissa.split(".");
  return [BigInt(whole + fraction), Number(exponent) - fraction.length];
}

/** Divides in decimal, since in binary 0.07 is no multiple of 0.01. */
export function isMultipleOf(step: number, value: number): boolean {
  if (step === 0 || !Number.isFinite(value)) return false;
  const [[digits, exponent], [stepDigits, stepExponent]] = [decimalOf(value), decimalOf(step)];
  const scaled = (number: bigint, by: number) => number * 10n ** BigInt(Math.max(0, by));
  return scaled(digits, exponent - stepExponent) % scaled(stepDigits, stepExponent - exponent) === 0n;
}
