// Finds values that are known to be secret in a text: whole, cut short, escaped or in base64.

import type { Span } from './patterns.ts'
import type { SecretValue } from './values.ts'

/** A piece of a value counts from this length. Such a piece always holds one whole block of the value. */
const MIN_PIECE = 16
const BLOCK = 8

export type KnownSpans = (text: string) => (Span & { secret: SecretValue })[]

/** What the value becomes inside a longer text that is encoded, for each of the three places where it may start. */
function base64Forms(bytes: Buffer): string[] {
  return [0, 1, 2].map((skipped) => {
    const end = bytes.length - ((bytes.length - skipped) % 3)
    return bytes.toString('base64', skipped, end)
  })
}

function formsOf(value: string): Set<string> {
  const bytes = Buffer.from(value)
  const escaped = [JSON.stringify(value).slice(1, -1), encodeURIComponent(bytes.toString())]
  // Files are searched as Latin-1, which keeps each byte.
  return new Set([value, bytes.toString('latin1'), ...escaped, ...base64Forms(bytes)])
}

interface Block {
  secret: SecretValue
  form: string
  /** Where in the form the block starts. */
  offset: number
}

/** How much of a block's form the text holds around the place where the block was found. */
function widen(text: string, at: number, { form, offset }: Block): Span {
  let before = 0
  while (before < offset && text[at - before - 1] === form[offset - before - 1]) before++
  let after = BLOCK
  while (offset + after < form.length && text[at + after] === form[offset + after]) after++
  return { start: at - before, end: at + after }
}

/** A cheap filter on three of a block's characters, which spares a map lookup at nearly every place in a text. */
const quickHash = (text: string, at: number) =>
  (text.charCodeAt(at) * 1369 + text.charCodeAt(at + 3) * 37 + text.charCodeAt(at + BLOCK - 1)) & 0xffff

function findAnywhere(secrets: SecretValue[]): KnownSpans {
  const blocks = new Map<string, Block[]>()
  const hashes = new Uint8Array(0x10000)
  for (const secret of secrets) {
    for (const form of formsOf(secret.value)) {
      for (let offset = 0; offset + BLOCK <= form.length; offset += BLOCK) {
        const block = form.slice(offset, offset + BLOCK)
        blocks.set(block, [...(blocks.get(block) ?? []), { secret, form, offset }])
        hashes[quickHash(block, 0)] = 1
      }
    }
  }
  return (text) => {
    const spans: ReturnType<KnownSpans> = []
    let covered = 0
    for (let at = 0; blocks.size > 0 && at + BLOCK <= text.length; at++) {
      if (!hashes[quickHash(text, at)] || at + BLOCK <= covered) continue
      for (const block of blocks.get(text.slice(at, at + BLOCK)) ?? []) {
        const span = widen(text, at, block)
        if (span.end - span.start < Math.min(MIN_PIECE, block.form.length)) continue
        spans.push({ ...span, secret: block.secret })
        covered = Math.max(covered, span.end)
      }
    }
    return spans
  }
}

function findAfterName(secret: SecretValue, text: string): ReturnType<KnownSpans> {
  const { name, value } = secret
  const spans: ReturnType<KnownSpans> = []
  for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + value.length)) {
    const end = start + value.length
    const before = text.slice(Math.max(0, start - name.length - 12), start)
    const label = before.replace(/(?<![\\"' \t=:])[\\"' \t=:]+$/, '')
    if (label !== before && label.endsWith(name) && !/\w/.test(text.charAt(end))) spans.push({ secret, start, end })
  }
  return spans
}

/** A search for these values. */
export function searchFor(secrets: SecretValue[]): KnownSpans {
  const findStrong = findAnywhere(secrets.filter(({ level }) => level !== 'ordinary'))
  const ordinary = secrets.filter(({ level }) => level === 'ordinary')
  return (text) => [...findStrong(text), ...ordinary.flatMap((secret) => findAfterName(secret, text))]
}
