// Writes a journalled request as a shell command.

/** curl works these out by itself. Accept-Encoding would promise what it does not then decode. */
const DERIVED_HEADERS = ["Host", "Content-Length", "Connection", "Accept-Encoding"];

/** @param {string} word */
export function shellQuote(word) {
  return `'${word.replace(/'/g, "'\\''")}'`;
}

/**
 * @param {Control.Message} message
 * @param {string} origin Where the sandbox is.
 */
export function curlCommand({ method = "GET", path = "", headers, body, bodyBase64 }, origin) {
  const lines = [`curl --globoff -X ${shellQuote(method)} ${shellQuote(origin + path)}`];
  for (const [name, values] of Object.entries(headers)) {
    if (DERIVED_HEADERS.includes(name)) continue;
    // "Name;" is curl's way to send an empty header.
    lines.push(...values.map((value) => `-H ${shellQuote(value ? `${name}: ${value}` : `${name};`)}`));
  }
  if (body && !headers["Content-Type"]) lines.push("-H 'Content-Type:'");
  // A terminal would act on a pasted control character, or change it.
  if (bodyBase64 || /[^\n -~\u00a0-\uffff]/.test(body)) {
    const encoded = bodyBase64 || btoa(Array.from(new TextEncoder().encode(body), (byte) => String.fromCharCode(byte)).join(""));
    return `echo ${encoded} | base64 -d | ${[...lines, "--data-binary @-"].join(" \\\n  ")}`;
  }
  if (body) lines.push(`--data-raw ${shellQuote(body)}`);
  return lines.join(" \\\n  ");
}
