// Tells the API's errors that every later run would meet too from those of one run.

import type { AgentResponse } from '../../../hooks/agent.ts'
import { own } from '../../../lib/core/mapping.ts'

type Meaning = Pick<AgentResponse, 'outcome' | 'advice'>

const account = (advice: string): Meaning => ({ outcome: 'not-signed-in', advice })

const BY_KIND: Record<string, Meaning> = {
  authentication_failed: { outcome: 'not-signed-in' },
  rate_limit: { outcome: 'limit' },
  billing_error: { outcome: 'limit' },
  oauth_org_not_allowed: account(
    'renew your subscription, have your admin allow Claude Code, or set ANTHROPIC_API_KEY',
  ),
  org_disabled_credential: account('sign in to an organisation that is not disabled, or unset its ANTHROPIC_API_KEY'),
  account_on_hold: account('have the hold on your account lifted, or use another account'),
  verification_required: account('finish the verification that your account asks for'),
  cloud_credential_error: account('renew the credentials for your cloud provider'),
}

/** The CLI gives a spend limit no kind of its own, and a forked skill's errors none at all. */
const BY_TEXT: [RegExp, Meaning][] = [
  [/usage limits?\b|spend(ing)? limit|credit balance|API Error: (402|429)\b|\(429\)/i, { outcome: 'limit' }],
  [/API Error: 401\b|\(401\)|Please run \/login|Invalid API key/i, { outcome: 'not-signed-in' }],
  [/API Error: 403\b|\(403\)/, account('check what your account or key is allowed to use')],
]

export function explainApiError(kinds: string[], text: string): Meaning {
  const byKind = kinds.map((kind) => own(BY_KIND, kind)).find((meaning) => meaning !== undefined)
  return byKind ?? BY_TEXT.find(([pattern]) => pattern.test(text))?.[1] ?? { outcome: 'error' }
}
