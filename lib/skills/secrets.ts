const PATTERNS: [kind: string, pattern: RegExp][] = [
  ['a private key', /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:[\s#>*]|\\n){1,20}[A-Za-z0-9+/]{3}/g],
  ['an AWS access key', /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g],
  ['a GitHub token', /\b(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,})/g],
  ['a GitLab token', /\bglpat-[\w-]{20,}/g],
  ['an Anthropic key', /\bsk-ant-[\w-]{20,}/g],
  ['an OpenAI key', /\bsk-(?:(?:proj|svcacct|admin)-[\w-]{20,}|[A-Za-z0-9]{32,})/g],
  ['a Stripe key', /\b[sr]k_live_[A-Za-z0-9]{16,}/g],
  ['a Slack token', /\bxox[abprs]-\d{8,}-[\w-]{10,}/g],
  ['a Google API key', /\bAIza[\w-]{35}/g],
  ['an npm token', /\bnpm_[A-Za-z0-9]{36}/g],
  ['a Hugging Face token', /\bhf_[A-Za-z]{34}/g],
  ['a password in an address', /:\/\/[^\s:/@]{1,100}:([^\s:/@]{12,200})@/g],
  ['a Slack webhook', /hooks\.slack\.com\/services\/T\w+\/B\w+\/(\w{20,})/g],
  // Not a call, a cut-off example, a page cursor or an address on a blockchain.
  [
    'a key or password',
    /(?:(?:(?:api|private|access)[_-]?key|secret(?:[_-]?key)?|(?<!page_?|next_?)token|pass(?:word|wd)?)["']?(?:: ?str(?:ing)?)? {0,8}[:=] {0,8}["']?|bearer |basic )(?!0x)([\w+/=-]{20,}(?:\.[\w-]{20,}){0,2})(?![\w+/=(-]|\.[\w.]|…)/gi,
  ],
]

/** One cheap look, which most files fail. */
const HINT =
  /PRIVATE KEY|AKIA|ASIA|gh[pousr]_|github_pat|glpat-|\bsk-|k_live_|xox|AIza|npm_|hf_|:\/\/[^\s/]{1,300}@|(?:key|secret|token|pass(?:word|wd)?)["']? {0,8}[:=]|bearer |basic \w{12}|hooks\.slack/i
const PLACEHOLDER = /example|your|xxxx|dummy|placeholder|changeme|redacted|[${}<>]/i

/** A value that no prefix marks as a key must look random: letters and digits that keep changing places. */
const looksRandom = (value: string) => (value.match(/\d[a-z]|[a-z]\d/gi)?.length ?? 0) >= 3 && new Set(value).size >= 10

/** The likely secrets in a text, one for each line from 1. The value itself is never given. */
export function findSecrets(text: string): { kind: string; line: number }[] {
  if (!HINT.test(text)) return []
  const lines = text.split('\n')
  const found = new Map<number, string>()
  for (const [kind, pattern] of PATTERNS) {
    let line = 1
    let lineEnd = lines[0]?.length ?? 0
    for (const { 0: whole, 1: value, index } of text.matchAll(pattern)) {
      for (; index > lineEnd; line++) lineEnd += 1 + (lines[line]?.length ?? 0)
      if (found.has(line) || PLACEHOLDER.test(value ?? whole) || (value !== undefined && !looksRandom(value))) continue
      found.set(line, kind)
    }
  }
  return [...found]
    .filter(([line]) => !/not-a-secret|\bexample:|\be\.g\./i.test(lines[line - 1] ?? ''))
    .map(([line, kind]) => ({ kind, line }))
}
