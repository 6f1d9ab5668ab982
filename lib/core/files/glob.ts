const PARTS: Record<string, string> = { '**/': '(?:.*/)?', '**': '.*', '*': '[^/]*', '?': '[^/]' }

/** `*`, `**`, `?` and `{a,b}`. Node 20 has no glob matcher of its own. */
export function globPattern(glob: string, flags = ''): RegExp {
  const translate = (part: string) => part.replace(/\*\*\/?|[*?]|[^\w/]/g, (token) => PARTS[token] ?? `\\${token}`)
  const pieces = glob
    .split(/\{([^{}]*)\}/)
    .map((piece, at) => (at % 2 ? `(?:${piece.split(',').map(translate).join('|')})` : translate(piece)))
  return new RegExp(`^${pieces.join('')}$`, flags)
}
