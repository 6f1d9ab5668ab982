import type { Secrets } from '../../../hooks/plugin.ts'
import { hasCredentialName } from '../../core/secrets/credential-files.ts'
import { readRunFile } from '../transcript.ts'

/** A stored file's text, or why it cannot be shown. Masked here too, since not every file was stored masked. */
export function readShownFile(dir: string, path: string, secrets: Secrets): { text: string; note: string } {
  const text = readRunFile(dir, path)
  const shown = secrets.maskFile(path, Buffer.from(text ?? ''))
  if (!shown || (text === undefined && hasCredentialName(path)))
    return { text: '', note: 'This is a credential file, which is never shown.' }
  if (text === undefined) return { text: '', note: 'This is not text, or was not kept.' }
  return { text: Buffer.from(shown).toString(), note: '' }
}
