// Finds secrets by their shape. `validate` runs this over every file, so it has to be quick.

export interface Span {
  start: number
  end: number
}

/**
 * Keys that their issuer marks with a prefix. One may follow a letter, as after `\\n`, a colour code or a length byte.
 * A short prefix must not follow four, since it turns up by chance in base64.
 */
const PREFIXED: [kind: string, pattern: RegExp][] = [
  // Whole lines of a key, though each may have a number or a file's name before it.
  [
    'a private key',
    /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:(?!-----END).){1,200}?[A-Za-z0-9+/]{60}.{0,12000}?(?=-----END|$)/gs,
  ],
  [
    'a private key',
    /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:[\s#>*]|\\n){1,20}[A-Za-z0-9+/]{3}[\w+/=\s\\#>*]{0,10000}/g,
  ],
  ['an AWS access key', /A(?<![A-Za-z0-9+/]{4}A)(?:KIA|SIA)[A-Z0-9]{16}(?![A-Z0-9])/g],
  ['a GitHub token', /gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,}/g],
  ['a GitLab token', /glpat-[\w-]{20,}/g],
  ['an Anthropic key', /sk-ant-[\w-]{20,}/g],
  ['an OpenAI key', /sk-(?:proj|svcacct|admin)-[\w-]{20,}|s(?<![\w-]{4}s)k-[A-Za-z0-9]{32,}/g],
  ['a Stripe key', /[sr]k_live_[A-Za-z0-9]{16,}/g],
  ['a Slack token', /xox[abprs]-\d{8,20}-[\w-]{10,}/g],
  ['a Google API key', /A(?<![A-Za-z0-9+/]{4}A)Iza[\w-]{35}/g],
  ['an npm token', /npm_[A-Za-z0-9]{36}/g],
  ['a Hugging Face token', /\bhf_[A-Za-z]{34}/g],
  ['a Slack webhook', /hooks\.slack\.com\/services\/T\w{1,20}\/B\w{1,20}\/\w{20,}/g],
]

/** Values that only their surroundings give away. The first group is the value, and ends the match. */
const UNMARKED: [kind: string, pattern: RegExp][] = [
  ['a password in an address', /:\/\/[^\s:/@]{1,100}:([^\s:/@]{12,200})(?=@)/g],
  // Not a call, a cut-off example, a page cursor or an address on a blockchain.
  [
    'a key or password',
    /(?:(?:(?:api|private|access)[_-]?key|secret(?:[_-]?key)?|(?<!page_?|next_?)token|pass(?:word|wd)?)["']?(?:: ?str(?:ing)?)? {0,8}[:=] {0,8}["']?|bearer |basic )(?!0x)([\w+/=-]{20,400}(?:\.[\w-]{20,4000}){0,2})(?![\w+/=(-]|\.[\w.]|…)/gi,
  ],
]

const PLACEHOLDER = /example|your|xxxx|dummy|placeholder|changeme|redacted/i

/** Whether a key, or the start of a long one, says that it is made up. */
export const isPlaceholder = (value: string) => PLACEHOLDER.test(value.slice(0, 80))

/** Letters and digits that keep changing places, and no variable or template. */
export const looksRandom = (value: string) =>
  (value.match(/\d[a-z]|[a-z]\d/gi)?.length ?? 0) >= 3 && new Set(value).size >= 10 && !/[${}<>]/.test(value)

/** How far along its line we look for what an author says of a value. */
const NEAR = 500

function lineAround(text: string, at: number): string {
  const before = text.slice(Math.max(0, at - NEAR), at)
  return before.slice(before.lastIndexOf('\n') + 1) + text.slice(at, at + NEAR).split('\n', 1)[0]
}

/** Whether the author has marked the line at this offset as harmless. */
export const isExcused = (text: string, at: number) => /not-a-secret/i.test(lineAround(text, at))

/** Every key above, and every value after a name, holds an unbroken run of this many key characters. */
const MIN_RUN = 20
const KEY_CHARACTERS = Uint8Array.from({ length: 256 }, (_, code) => Number(/[\w+/=-]/.test(String.fromCharCode(code))))
const ANY_PREFIX = /A[KS]IA|AIza|gh[pousr]_|github_pat_|glpat-|sk-|k_live_|xox|npm_|hf_|com\/services\//

const NAME_OF_A_SECRET = /(?:key|secret|token|pass(?:word|wd)?)["']? {0,8}[:=]|bearer |basic /i

let scratch = Buffer.alloc(0)

/** Whether a long run of key characters, with what stands before it, may be a secret. */
function isSuspect(text: string, start: number, end: number): boolean {
  const run = text.slice(start, end)
  const around = () => text.slice(Math.max(0, start - 40), end)
  if (ANY_PREFIX.test(run) && PREFIXED.some(([, pattern]) => around().search(pattern) >= 0)) return true
  return /\d[a-z]/i.test(run) && NAME_OF_A_SECRET.test(around())
}

/** A quick test that rules out most texts. The patterns themselves would take most of `validate`'s time. */
function mayHoldSecret(text: string): boolean {
  if (text.includes('PRIVATE KEY') || (text.includes('@') && /:\/\/[^\s:/@]{1,100}:[^\s:/@]{12}/.test(text)))
    return true
  // Bytes are quicker to walk than a string, and keep its offsets.
  if (scratch.length < text.length) scratch = Buffer.allocUnsafe(2 * text.length)
  const bytes = scratch
  bytes.write(text, 'latin1')
  for (let start = 0; start + MIN_RUN <= text.length; ) {
    // From the far end backwards, so that one space rules out every run that would cross it.
    let at = start + MIN_RUN - 1
    while (at >= start && KEY_CHARACTERS[bytes[at] as number]) at--
    if (at < start) {
      at = start + MIN_RUN
      while (at < text.length && KEY_CHARACTERS[bytes[at] as number]) at++
      if (isSuspect(text, start, at)) return true
    }
    start = at + 1
  }
  return false
}

/** Where the likely secrets in a text are. */
export function secretSpans(text: string): (Span & { kind: string })[] {
  if (!mayHoldSecret(text)) return []
  const spans: (Span & { kind: string })[] = []
  for (const [kind, pattern] of [...PREFIXED, ...UNMARKED]) {
    for (const { 0: whole, 1: value, index } of text.matchAll(pattern)) {
      if (isPlaceholder(value ?? whole) || isExcused(text, index)) continue
      // The end of a word, as in "risk-admin-guide".
      if (value === undefined && /\w/.test(text.charAt(index - 1)) && !(/\d/.test(whole) && /[A-Z]/.test(whole)))
        continue
      // "e.g." stands before real keys too, so it excuses only a value that has no prefix.
      if (value !== undefined && (!looksRandom(value) || /\bexample:|\be\.g\./i.test(lineAround(text, index)))) continue
      const end = index + whole.trimEnd().length
      spans.push({ kind, start: value === undefined ? index : end - value.length, end })
    }
  }
  return spans
}

/** The spans as lines from 1. Each line has the first kind that was given for it, such as "a GitHub token". */
export function byLine(text: string, spans: { kind: string; start: number }[]) {
  const found = new Map<number, string>()
  let line = 1
  let lineEnd = text.indexOf('\n')
  for (const { kind, start } of spans.toSorted((a, b) => a.start - b.start)) {
    for (; lineEnd >= 0 && lineEnd < start; line++) lineEnd = text.indexOf('\n', lineEnd + 1)
    if (!found.has(line)) found.set(line, kind)
  }
  return [...found].map(([line, kind]) => ({ kind, line }))
}

/** The likely secrets in a text, one for each line. The value itself is never given. */
export const findSecrets = (text: string) => byLine(text, secretSpans(text))
