import { checksum } from '../../core/checksum.ts'
import type { Context } from '../../core/context.ts'
import { own } from '../../core/mapping.ts'
import { preloadsOf, readPreload, tryPreload } from '../file/content.ts'
import type { ChainFault } from '../file/fault.ts'
import type { Library } from '../file/library.ts'
import { storedPosition } from './place.ts'
import type { SessionRecord, Visit } from './session-schema.ts'
import { showNode } from './show.ts'
import { type Session, saveSession, storeText } from './store.ts'
import type { CountVisits, Position } from './transition.ts'

/** Reads all that a node needs, which may fail, before `commit` writes anything. */
export async function prepareArrival(
  position: Position,
  record: SessionRecord,
  countVisits: CountVisits,
  library: Library,
  ctx: Context,
) {
  const place = storedPosition(position, library)
  const { file, node: id } = place.current
  const isNewText = own(record.checksums, file) !== checksum(position.chain.text)
  const isLoaded = (key: string) => record.preloads.some((preload) => preload.file === file && preload.key === key)
  const lacking = isNewText ? preloadsOf(position.chain).filter(({ key }) => !isLoaded(key)) : []
  const warnings: string[] = []
  const warn = (fault: ChainFault) => warnings.push(`${fault.message}. It was left out. ${fault.hint}`)
  const preloads = lacking.flatMap((preload) => {
    const { key, text: source, required } = preload
    const load = () => [{ key, source, content: readPreload(preload, position.chain, library) }]
    return required ? load() : (tryPreload(load, warn) ?? [])
  })
  const node = await showNode(position, () => countVisits(position) + 1, library, ctx)
  ctx.signal.throwIfAborted()

  /** `changes` are to the session's record, and `way` says how it came here. */
  function commit(
    session: Session,
    changes: Partial<SessionRecord>,
    way?: Pick<Visit, 'choice' | 'exhausted'>,
  ): Session {
    const visit = record.visit + 1
    const kept = preloads.map(({ key, source, content }) => ({
      file,
      key,
      source,
      text: content === undefined ? null : storeText(session, content),
    }))
    const text = node.type === 'step' ? storeText(session, node.content ?? '') : null
    const line = {
      visit,
      file,
      node: id,
      type: node.type,
      depth: place.stack.length,
      text,
      choice: null,
      ...way,
      at: new Date().toISOString(),
    }
    return saveSession(session, { ...place, ...changes, visit, preloads: [...record.preloads, ...kept] }, line)
  }

  return { node, warnings, loaded: preloads.map(({ key }) => key), commit }
}
