// A claim on a tool call is stored by its JSON path, and shown by the tool's name.

const CALL_CLAIM = /^tool_calls\[(\d{1,9})\]\.(?:name is (.+)|(?=arguments)(?:arguments\.)?(.+))$/s;

// The claims of one text, in the words of the terminal and the notebook: `claim_words` in marks.py.
export function claimsAsRead(claims) {
  const calls = claims.map(({ text }) => text.match(CALL_CLAIM));
  const names = new Map(calls.filter((call) => call?.[2]).map(([, index, name]) => [index, name]));
  return claims.map((claim, position) => {
    if (!calls[position]) return claim;
    const [, index, name, argument] = calls[position];
    const number = Number(index) + 1;
    let tool = names.get(index) ?? `call ${number}`;
    if ([...names.values()].filter((other) => other === tool).length > 1) tool += ` (call ${number})`;
    return { ...claim, text: name ? `The model calls ${tool}` : `${tool}: ${argument}` };
  });
}
