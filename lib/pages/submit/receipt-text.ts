import { columns, printable } from '../../core/text/text.ts'
import type { Receipt } from '../output-schema.ts'

const LOOK_FIRST = 'Look in the app before you submit it again.'

const ENDINGS: Record<Receipt['outcome'], (reason: string) => string> = {
  accepted: (reason) => `Submitted. ${reason}.`,
  refused: (reason) => `The server refused it: ${reason}`,
  differed: (reason) => `${reason}, and the server may have stored that. ${LOOK_FIRST}`,
  unconfirmed: (reason) => `It was sent, and cannot be confirmed. ${reason}. ${LOOK_FIRST}`,
  'not-sent': (reason) => `${reason}, so nothing was submitted.`,
}

export const receiptEnding = ({ outcome, reason }: Receipt) => printable(ENDINGS[outcome](reason))

export function receiptText(receipt: Receipt): string[] {
  const { method, url, status, fields } = receipt
  if (method === null) return [receiptEnding(receipt)]
  const rows = Object.entries(fields).map(([key, { trace, found }]) => [
    trace,
    key,
    found?.map((text) => JSON.stringify(text)).join(', ') ?? '',
  ])
  const lines = [`${method} ${url}${status === null ? '' : ` answered ${status}`}`, columns(rows, '  ')]
  return [...lines.filter(Boolean).map(printable), receiptEnding(receipt)]
}
