import { unicodeEscape } from "./quoting.ts";

/** Hiding a shorter text would mangle ordinary words. */
export const SHORTEST_SECRET = 6;

const percent = (character: string) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`;

/** The ways in which a secret turns up in output: as it is, line by line, and in the common encodings. */
export function formsOf(secret: string): string[] {
  const value = secret.trim();
  // The first and last lines of a PEM file are the same in every key.
  const lines = value.split(/\s*[\r\n]\s*/).filter((line) => !/^-----[A-Z0-9 ]+-----$/.test(line));
  const forms = [value, ...lines, ...jsonForms(value), ...urlForms(value), ...base64Forms(value)];
  return value.length < SHORTEST_SECRET ? [] : forms.filter((form) => form.length >= SHORTEST_SECRET);
}

/** As JavaScript, Python, PHP and Go write it, and inside JSON that is itself a JSON string. */
function jsonForms(value: string): string[] {
  const escaped = (text: string) => JSON.stringify(text).slice(1, -1);
  const json = escaped(value);
  const ascii = json.replace(/[^ -~]/g, unicodeEscape);
  return [json, ascii, ascii.replaceAll("/", "\\/"), json.replace(/[<>&]/g, unicodeEscape), escaped(json)];
}

function urlForms(value: string): string[] {
  const text = value.toWellFormed();
  const strict = encodeURIComponent(text).replace(/[!'()*]/g, percent);
  return [
    encodeURI(text),
    encodeURIComponent(text),
    new URLSearchParams({ "": text }).toString().slice(1),
    strict,
    strict.replaceAll("%20", "+"),
    strict.replaceAll("%2F", "/"),
    strict.replace(/%../g, (code) => code.toLowerCase()),
  ];
}

function base64Forms(value: string): string[] {
  const encode = (text: string) => Buffer.from(text).toString("base64");
  // Inside a longer text, as in `user:secret`, the encoding depends on the offset, and its ends on the neighbours.
  const inner = ["", " ", "  "].map((before) =>
    encode(before + value).slice(
      Math.ceil((before.length * 4) / 3),
      Math.floor((Buffer.byteLength(before + value) * 4) / 3),
    ),
  );
  // The base64 program breaks its output into lines of 76 characters, and openssl into lines of 64.
  const whole = [value, `${value}\n`].map(encode);
  const lines = whole.flatMap((text) => [/.{1,76}/g, /.{1,64}/g].flatMap((line) => text.match(line) ?? []));
  const urlSafe = (text: string) => text.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return [
    ...whole,
    ...inner,
    ...lines.filter(({ length }) => length >= 12),
    ...[...whole, ...inner].map(urlSafe),
  ];
}
