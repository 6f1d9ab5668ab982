import { plural, printable } from '../../core/text/text.ts'
import type { RowResult } from '../output-schema.ts'
import { receiptEnding } from '../submit/receipt-text.ts'

const isAccepted = ({ receipt }: RowResult) => receipt?.outcome === 'accepted'

export const allWell = (rows: RowResult[], isSubmit = false) =>
  rows.every((row) => (isSubmit ? isAccepted(row) : row.state === 'checked'))

function linesOf({ row, state, problems, receipt }: RowResult): string[] {
  const differences = Object.entries(receipt?.fields ?? {}).flatMap(([key, { trace, found }]) =>
    trace === 'differed' && found ? `${key} was sent as ${found.map((text) => JSON.stringify(text)).join(', ')}` : [],
  )
  const ending = receipt
    ? [`${state === 'submitted-earlier' ? 'In an earlier run: ' : ''}${receiptEnding(receipt)}`]
    : []
  return [...problems, ...differences, ...ending].map((line) => printable(`Row ${row}: ${line}`))
}

export function rowsText(rows: RowResult[], isSubmit = false): string[] {
  const count = (state: RowResult['state']) => rows.filter((row) => row.state === state).length
  const sentNow = rows.filter(({ state }) => state === 'submitted')
  const counts: [number, string][] = [
    [sentNow.filter(isAccepted).length, 'submitted'],
    [sentNow.filter((row) => !isAccepted(row)).length, 'sent and not accepted'],
    [count('submitted-earlier'), 'sent earlier'],
    [count('checked'), 'checked'],
    [count('invalid'), 'with a fault'],
    [count('not-tried'), 'not tried'],
  ]
  const summary = `${plural(rows.length, 'row')}: ${counts.flatMap(([number, words]) => (number > 0 ? `${number} ${words}` : [])).join(', ')}.`
  let ending = ''
  if (sentNow.length === 0)
    ending = isSubmit ? ' Nothing was submitted now.' : ' Nothing was submitted: that takes --submit.'
  else if (count('not-tried') + count('invalid') > 0) ending = ' To go on with the rest, add --resume.'
  return [...rows.flatMap(linesOf), summary + ending]
}
