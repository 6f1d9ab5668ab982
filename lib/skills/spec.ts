const MAX_NAME_CHARACTERS = 64
export const MAX_DESCRIPTION_CHARACTERS = 1024

/** Characters as a person counts them for a limit: an emoji is one, though it takes two UTF-16 units. */
export const characterCount = (text: string) => text.length - (text.match(/[\ud800-\udbff]/g)?.length ?? 0)

/** How a name breaks the open spec, if it does. Letters of any script are allowed. */
export function nameFault(written: string): string | undefined {
  if (/^[a-z0-9]+(-[a-z0-9]+)*$/.test(written) && written.length <= MAX_NAME_CHARACTERS) return undefined
  const name = written.normalize('NFKC')
  const stray = /[^\p{L}\p{M}\p{N}-]/u.exec(name)?.[0]
  if (name === '') return 'is empty'
  if (characterCount(name) > MAX_NAME_CHARACTERS) return `has more than ${MAX_NAME_CHARACTERS} characters`
  if (stray) return `holds ${JSON.stringify(stray)}`
  if (name !== name.toLowerCase()) return 'has capital letters'
  return /^-|--|-$/.test(name) ? 'has a leading, trailing or doubled hyphen' : undefined
}

export function nameHint(name: string): string {
  const lowerCase = name.normalize('NFKC').toLowerCase()
  const words = lowerCase.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []
  const example = words.length > 0 && !nameFault(words.join('-')) ? `, as in "${words.join('-')}"` : ''
  return `Use up to ${MAX_NAME_CHARACTERS} lowercase letters, digits and single hyphens${example}.`
}
