// Turns diagnostic notation back into CBOR, to show that the printer's notation loses nothing.
const TOKEN =
  /"" h'[0-9a-f]*'|(?:h|float)?'[0-9a-f]*'|"(?:[^"\\]|\\.)*"|-?Infinity|-?\d[\d.e+-]*|_[0-3]?|[a-zA-Z]+|\S/g;
const SIMPLE = { false: 'f4', true: 'f5', null: 'f6', undefined: 'f7' };

const halves = new Map();
for (let bits = 0; bits <= 0x7c00; bits++) {
  const [exponent, fraction] = [bits >> 10, bits & 1023];
  const value = exponent === 0 ? fraction * 2 ** -24 : (1024 + fraction) * 2 ** (exponent - 25);
  halves.set(exponent === 31 ? Infinity : value, bits);
}
halves.set(NaN, 0x7e00);

const digits = (value, width) => value.toString(16).padStart(2 * width, '0');

function head(major, argument, width) {
  width ??= argument < 24 ? 0 : [1, 2, 4, 8].find((bytes) => argument < 1n << BigInt(8 * bytes));
  if (width === 0) return digits(32 * major + Number(argument), 1);
  return digits(32 * major + 24 + Math.log2(width), 1) + digits(argument, width);
}

function float(value, width) {
  const half = halves.get(Math.abs(value));
  width ??= half !== undefined ? 2 : Math.fround(value) === value ? 4 : 8;
  if (width === 2) return head(7, half + (value < 0 || Object.is(value, -0) ? 0x8000 : 0), 2);
  if (Number.isNaN(value)) return width === 4 ? 'fa7fc00000' : 'fb7ff8000000000000';
  const bytes = Buffer.alloc(width);
  bytes[width === 4 ? 'writeFloatBE' : 'writeDoubleBE'](value);
  return (width === 4 ? 'fa' : 'fb') + bytes.toString('hex');
}

/** The hex of the item that `notation` describes. */
export function parseDiagnostic(notation) {
  const tokens = notation.match(TOKEN).reverse();
  const accept = (token) => tokens.at(-1) === token && tokens.pop();
  const width = () => (/^_\d$/.test(tokens.at(-1)) ? 2 ** tokens.pop()[1] : undefined);

  function entries(close) {
    const items = [];
    while (!accept(close)) if (!accept(',') && !accept(':')) items.push(item());
    return items;
  }

  function container(major, close) {
    if (accept('_')) return `${digits(32 * major + 31, 1)}${entries(close).join('')}ff`;
    const [size, items] = [width(), entries(close)];
    return head(major, major === 5 ? items.length / 2 : items.length, size) + items.join('');
  }

  function string(major, hex) {
    if (accept('_')) return `${digits(32 * major + 31, 1)}ff`;
    return head(major, hex.length / 2, width()) + hex;
  }

  function item() {
    const token = tokens.pop();
    const hex = /'(.*)'$/.exec(token)?.[1];
    if (token === '[') return container(4, ']');
    if (token === '{') return container(5, '}');
    if (token === '(') return container(tokens.at(-2).startsWith('"') ? 3 : 2, ')');
    if (token === 'simple') return head(7, tokens.splice(-3)[1] * 1);
    if (token in SIMPLE) return SIMPLE[token];
    if (token.startsWith('float')) return head(7, BigInt(`0x${hex}`), hex.length / 2);
    if (hex !== undefined) return string(token.startsWith('"') ? 3 : 2, hex);
    if (token.startsWith('"')) return string(3, Buffer.from(JSON.parse(token)).toString('hex'));
    if (!/^-?\d+$/.test(token)) return float(Number(token), width());

    const [integer, size] = [BigInt(token), width()];
    if (accept('(')) return head(6, integer, size) + entries(')')[0];
    return integer < 0 ? head(1, -1n - integer, size) : head(0, integer, size);
  }

  return item();
}
