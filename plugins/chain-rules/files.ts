import { assertConsent, envNameOf, isAbsence, preloadsOf, stepText } from '../../lib/chains/file/content.ts'
import { unlessFaulty } from '../../lib/chains/file/fault.ts'
import { type Reference, readReference } from '../../lib/chains/file/references.ts'
import { nodeOf } from '../../lib/chains/file/shape.ts'
import type { Check } from './rule.ts'

/** Reads every file that a session would. */
export const checkFiles: Check = ({ chain, library, report, reportFault }) => {
  const read = (reference: Reference) => {
    const text = unlessFaulty(() => readReference(reference, chain, library), reportFault)
    if (text?.trim() === '')
      report(
        'warning',
        'empty-file',
        reference.keys,
        `${reference.subject} names "${reference.text}", which is empty`,
        'Write its text.',
      )
    return text ?? ''
  }
  for (const id of Object.keys(chain.nodes)) {
    const node = unlessFaulty(() => nodeOf(chain, id))
    if (node?.type === 'step') stepText(id, node, read)
  }
  for (const preload of unlessFaulty(() => preloadsOf(chain)) ?? []) {
    // Consent is the user's to give, so its lack is no fault of the chain's.
    if (envNameOf(preload.text) !== undefined)
      unlessFaulty(
        () => assertConsent(preload, chain, library),
        (fault) => reportFault(fault, 'warning'),
      )
    else if (preload.required) read(preload)
    else
      unlessFaulty(
        () => readReference(preload, chain, library),
        (fault) => isAbsence(fault) || reportFault(fault, 'warning'),
      )
  }
}
