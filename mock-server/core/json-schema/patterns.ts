/** A hyphen beside a class such as `\w`, or any escape. */
const LAX_SYNTAX = /\\(?:[dws]|p\{[^}]*\})-?|\\.|-(?=\\[dwsp])/gisu;

/**
 * A schema's pattern, which counts code points and knows `\p{L}`. JavaScript's Unicode mode refuses `\-` and `[\w-.]`,
 * which other languages allow, so those are spelt its way. It throws if no mode takes the pattern.
 */
export function patternOf(source: string): RegExp {
  try {
    return new RegExp(source.replace(LAX_SYNTAX, strictly), "u");
  } catch {
    return new RegExp(source);
  }
}

function strictly(token: string): string {
  if (/^\\[^a-z\d]/iu.test(token)) return `\\u{${token.codePointAt(1)?.toString(16)}}`;
  return token.replace(/-$/, "\\x2d");
}
