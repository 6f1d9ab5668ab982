import { envNameOf, preloadsOf, readPreload, stepText, tryPreload } from '../../lib/chains/file/content.ts'
import { type ChainFault, unlessFaulty } from '../../lib/chains/file/fault.ts'
import { openReference, type Reference } from '../../lib/chains/file/references.ts'
import { nodeOf } from '../../lib/chains/file/shape.ts'
import { findDeadLinks } from '../../lib/chains/file/step-links.ts'
import type { Check } from './rule.ts'
import { checkPlaceholders, checkUnfilledText } from './variables.ts'

const deadLinkText = (path: string) => `The link to ${path} leads to nothing`
const DEAD_LINK_HINT = 'Add the file, or correct the link.'

/** Reads every file that a session would. */
export const checkFiles: Check = async (inspection) => {
  const { chain, library, warn, reportFault, reportInFile } = inspection
  function read(reference: Reference) {
    const { keys, subject, text } = reference
    const file = unlessFaulty(() => openReference(reference, chain, library), reportFault)
    if (file?.text.trim() === '')
      warn('empty-file', keys, `${subject} names "${text}", which is empty`, 'Write its text.')
    return file
  }
  const stepFiles = new Map<string, string>()
  function readStepFile(reference: Reference): string {
    const file = read(reference)
    if (file) stepFiles.set(file.path, file.text)
    return file?.text ?? ''
  }
  for (const id of Object.keys(chain.nodes)) {
    const node = unlessFaulty(() => nodeOf(chain, id))
    if (node?.type === 'decision') {
      checkPlaceholders(inspection, id, node.prompt)
      const choices = node.choices.map(({ label, description = '' }) => `${label} ${description}`).join('\n')
      checkUnfilledText(inspection, ['nodes', id, 'choices'], `a choice of node ${id}`, choices)
    }
    if (node?.type !== 'step') continue
    checkPlaceholders(inspection, id, stepText(id, node, readStepFile))
    for (const { path } of await findDeadLinks({ text: node.content_inline ?? '' }, chain))
      warn('dead-link', ['nodes', id, 'content_inline'], deadLinkText(path), DEAD_LINK_HINT)
  }
  for (const [file, text] of stepFiles) {
    for (const { path, line } of await findDeadLinks({ text, path: file }, chain))
      reportInFile({ rule: 'chain-dead-link', file, line, message: deadLinkText(path), hint: DEAD_LINK_HINT })
  }
  const warnOf = (fault: ChainFault) => reportFault(fault, 'warning')
  for (const preload of unlessFaulty(() => preloadsOf(chain)) ?? []) {
    const isNeededFile = preload.required && envNameOf(preload.text) === undefined
    // Consent to read a variable is the user's to give, so its lack is no fault of the chain's.
    const text = isNeededFile ? read(preload)?.text : tryPreload(() => readPreload(preload, chain, library), warnOf)
    checkUnfilledText(inspection, preload.keys, preload.subject, text ?? '')
  }
}
