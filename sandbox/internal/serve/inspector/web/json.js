// Reads JSON bodies token by token. JSON.parse would turn 19.90 into 19.9 and round long integers,
// and those are the differences that matter here.

/** A body nested deeper than this is shown as it came. */
const MAX_DEPTH = 32;

/**
 * Returns the tokens of a JSON text, or none if it is not JSON or is nested too deep.
 * @param {string} text
 * @returns {string[]}
 */
function tokensOf(text) {
  try {
    JSON.parse(text);
  } catch (notJSON) {
    return [];
  }
  const tokens = text.match(/"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\]:,]|[^\s{}[\]:,]+/g) || [];
  let depth = 0;
  return tokens.every((token) => (depth += nesting(token)) <= MAX_DEPTH) ? tokens : [];
}

/** @param {string} token */
function nesting(token) {
  return Number(token === "{" || token === "[") - Number(token === "}" || token === "]");
}

/**
 * Lays JSON out on indented lines, and returns any other text as it is.
 * @param {string} text
 */
export function indent(text) {
  let depth = 0;
  const pieces = tokensOf(text).map((token) => {
    depth += nesting(token);
    const newLine = "\n" + "  ".repeat(depth);
    if (nesting(token) < 0) return newLine + token;
    if (nesting(token) > 0 || token === ",") return token + newLine;
    return token === ":" ? ": " : token;
  });
  return pieces.join("") || text;
}

/**
 * Returns each value in a JSON text as it was spelled, by its path, such as "payment.amountCents".
 * @param {string} text
 */
export function leaves(text) {
  /** @type {Map<string, string>} */
  const found = new Map();
  /** @type {(string | number)[]} */
  const path = [];
  tokensOf(text).forEach((token, i, tokens) => {
    const last = path.length - 1;
    const step = path[last];
    if (nesting(token) > 0) {
      path.push(token === "[" ? 0 : "");
    } else if (nesting(token) < 0) {
      path.pop();
    } else if (tokens[i + 1] === ":") {
      path[last] = JSON.parse(token);
    } else if (token === ",") {
      if (typeof step === "number") path[last] = step + 1;
    } else if (token !== ":") {
      found.set(path.join("."), token);
    }
  });
  return found;
}
