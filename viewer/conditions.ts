// The conditions that clicks add. A log's text stays a value in them, whatever it holds.

const PLAIN_PATH = /^[\p{L}_@$][\p{L}\d_@.-]*$/u;
const PLAIN_VALUE = /^(?:-?\d+(?:\.\d+)?|true|false|"[\p{L}\p{N} _.,:/@#+-]*")$/u;
const SPECIAL = /[\\^$.*+?()[\]{}|/]/g;
/** What a pattern's `#` stands for: a word with a digit or itself, and between hyphens also a group of a UUID. */
const VARIABLE = String.raw`(?:\w*\d\w*|#)`;
const INNER_VARIABLE = String.raw`(?:\w*\d\w*|#|[a-fA-F]{4})`;
const LONGEST_PATTERN = 700;

/** MongoDB's name for the type of a scalar, by its first character in JSON. */
const typeOf = (json: string): string | undefined =>
  json.startsWith('"')
    ? 'string'
    : /^[tf]/.test(json)
      ? 'bool'
      : /^[-\d]/.test(json)
        ? 'number'
        : undefined;

/**
 * That a field has a value, given as JSON, or with no value that it is absent. A plain condition takes 500
 * and "500" for the same, and looks into arrays, so in a field of mixed types it must be `exact`.
 */
export function conditionOn(
  path: string,
  json: string | undefined,
  { includes = true, exact = false } = {},
): string {
  const inJson = (operator: string, operand: string): string =>
    `{${JSON.stringify(path)}:{"${operator}":${operand}}}`;
  const isPlain = PLAIN_PATH.test(path) && !/^(?:not|and|or)$/i.test(path);
  if (json === undefined)
    return isPlain ? `${includes ? 'not ' : ''}${path}?` : inJson('$exists', String(!includes));
  // `null` would also match an absent field.
  if (json === 'null')
    return includes ? inJson('$type', '"null"') : inJson('$not', '{"$type":"null"}');
  if (exact && typeOf(json)) {
    const test = inJson('$eq', `${json},"$type":"${typeOf(json)}","$not":{"$type":"array"}`);
    return includes ? test : `{"$not":${test}}`;
  }
  if (isPlain && PLAIN_VALUE.test(json)) return `${path}${includes ? '=' : '!='}${json}`;
  return inJson(includes ? '$eq' : '$ne', json);
}

export function conditionOnPattern(pattern: string): string {
  const characters = [...pattern];
  const start = characters
    .slice(0, LONGEST_PATTERN)
    .join('')
    .replace(SPECIAL, '\\$&')
    .replace(/(?<=#-)(#)(?=-#)|#/g, (_, inner) => (inner ? INNER_VARIABLE : VARIABLE));
  return JSON.stringify({
    $message: { $regex: `^${start}${characters.length > LONGEST_PATTERN ? '' : '$'}` },
  });
}

/** A condition as its chip shows it. */
export function labelOf(condition: string): string {
  const [, source] = /^\{"\$message":\{"\$regex":("\^.*")\}\}$/s.exec(condition) ?? [];
  if (source === undefined) return condition;
  const pattern = [VARIABLE, INNER_VARIABLE].reduce(
    (text, variable) => text.replaceAll(JSON.stringify(variable).slice(1, -1), '#'),
    source.slice(2, -1),
  );
  return `pattern: ${pattern.replace(/\$$/, '').replace(/\\\\(.)/g, '$1')}`;
}
