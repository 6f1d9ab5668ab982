// Turns a session's stored position into chains and nodes, and back.

import { basename, relative, resolve } from 'node:path'
import type { Chain } from '../../../hooks/chain.ts'
import { checksum } from '../../core/checksum.ts'
import type { Context } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { isInside } from '../../core/files/paths.ts'
import { own } from '../../core/mapping.ts'
import { type Library, openLibrary } from '../file/library.ts'
import { assertWhole } from '../file/read.ts'
import type { SessionRecord } from './session-schema.ts'
import { projectOf, type Session } from './store.ts'
import type { Frame, Position } from './transition.ts'

type StoredFrame = SessionRecord['current']

export const chainIdOf = ({ file }: { file: string }) => basename(file, '.json')

/** A stored node as people write it: `chain:node`. */
export const nameOfPlace = (place: { file: string; node: string }) => `${chainIdOf(place)}:${place.node}`

/** Relative where it can be, so that a project may be moved with its sessions. */
export const storedPath = (path: string, { root }: Library) => (isInside(root, path) ? relative(root, path) : path)

export const libraryOf = (session: Session, { config }: Context) => openLibrary({ root: projectOf(session), config })

export const chainAt = ({ file }: { file: string }, library: Library) => library.at(resolve(library.root, file))

/** Where a session stands, in the chains as they are now. */
export function positionOf({ id, record }: Session, library: Library): Position {
  const restore = (frame: StoredFrame) => ({ ...frame, chain: chainAt(frame, library) })
  const current = restore(record.current)
  if (Object.hasOwn(assertWhole(current.chain).nodes, current.node))
    return { ...current, stack: record.stack.map(restore) }
  const message = `${current.chain.path} was edited, and no longer has ${current.node}, the node at which ${id} stands`
  const hint = 'Put the node back. Or end this session with `complete`, and go on with `start --node`.'
  throw new UserError('chain.changed', message, { hint })
}

export function storedPosition({ stack, ...current }: Position, library: Library) {
  const store = ({ chain, node, variables }: Frame) => ({ file: storedPath(chain.path, library), node, variables })
  return { current: store(current), stack: stack.map(store) }
}

export const storedPlace = ({ chain, node, stack }: Position, library: Library) => ({
  file: storedPath(chain.path, library),
  node,
  depth: stack.length,
})

/** Which of these chains have been edited since the session last moved, and the checksums to store now. */
export function compareChecksums({ checksums }: SessionRecord, chains: Chain[], library: Library) {
  const now = [...new Set(chains)].map((chain) => ({
    chain,
    file: storedPath(chain.path, library),
    sum: checksum(chain.text),
  }))
  return {
    edited: now.filter(({ file, sum }) => sum !== (own(checksums, file) ?? sum)).map(({ chain }) => chain.path),
    checksums: { ...checksums, ...Object.fromEntries(now.map(({ file, sum }) => [file, sum])) },
  }
}

export const chainsOf = ({ chain, stack }: Position) => [chain, ...stack.map((frame) => frame.chain)]
