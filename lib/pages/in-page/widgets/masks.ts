// Whether what an input mask made of a text still means the same.

const digitsOf = (text: string) => text.replace(/\D/g, '')
const isNumeral = (text: string) => /^-?\d+(\.\d+)?$/.test(text)

/** The number that a box shows, with its separators and its unit; `undefined` if it shows something else. */
function amountIn(text: string): { number: number; decimals: number } | undefined {
  const [, before = '', body] = /^(\D*)(\d(?:[\d.,'’\s]*\d)?)\D*$/.exec(text) ?? []
  if (body === undefined) return undefined
  const marks = body.replace(/[^.,]/g, '')
  const last = marks.at(-1)
  const tail = last ? body.slice(body.lastIndexOf(last) + 1) : ''
  // Only the page's language tells what 1,234 is.
  const isPoint =
    marks.length === 1 && tail.length === 3 && !body.startsWith('0')
      ? (0.5).toLocaleString(document.documentElement.lang.replace('_', '-') || 'en').includes(marks)
      : last !== undefined && marks.indexOf(last) === marks.length - 1
  const [whole, fraction] = isPoint ? [body.slice(0, -tail.length - 1), tail] : [body, '']
  const isGrouped = /^(\d+|\d{1,3}(\D\d{2,3})*\D\d{3})$/.test(whole)
  if (!isGrouped || /\D/.test(fraction)) return undefined
  const size = Number(/[.,]$/.test(before) && !last ? `.${whole}` : `${digitsOf(whole)}.${fraction}`)
  return { number: /[-−]/.test(before) ? -size : size, decimals: fraction.length }
}

/** A mask may add the country's code to a number that has none, and may not drop one. */
function isSamePhone(held: string, wanted: string): boolean {
  if (digitsOf(wanted) === '') return false
  if (wanted.startsWith('+')) return held.includes('+') && digitsOf(held) === digitsOf(wanted)
  return [held, held.replace(/^\+\d{1,3}\D/, '')].some((text) => digitsOf(text) === digitsOf(wanted))
}

/** Whether a mask has only put a text into groups, and kept apart what was apart. */
function isRegrouped(held: string, wanted: string): boolean {
  const groupsOf = (text: string) => text.split(/[\s()./:-]+/).filter(Boolean)
  const left = groupsOf(held)
  for (const group of groupsOf(wanted)) {
    let joined = ''
    while (joined.length < group.length && left.length > 0) joined += left.shift()
    if (joined !== group) return false
  }
  // In words, punctuation is a part of the text.
  const hasMarks = groupsOf(wanted)[0] !== wanted
  return left.length === 0 && /\d/.test(wanted) && !(hasMarks && /\p{L}{2}/u.test(wanted) && /\p{Ll}/u.test(wanted))
}

export function meansTheSame(held: string, wanted: string, kind: 'number' | 'phone' | 'text'): boolean {
  if (held === wanted) return true
  // A mask shows the places that are still to fill as underscores.
  if (wanted === '' || held.includes('_')) return wanted === '' && held.includes('_') && !/\d/.test(held)
  if (kind === 'number') return amountIn(held)?.number === Number(wanted)
  if (kind === 'phone' || /^\+\d{1,3}\D+\d{2,4}\D/.test(held)) return isSamePhone(held, wanted)
  const amount = isNumeral(wanted) ? amountIn(held) : undefined
  if (!amount) return !/^-\d|^\d+\.\d+$/.test(wanted) && isRegrouped(held, wanted)
  // As text, 007 is not 7, and 1.10 is not 1.1.
  return amount.number === Number(wanted) && digitsOf(held).startsWith(digitsOf(wanted)) && !/\p{L}{4}/u.test(held)
}

/** For a box that fills from the right, as a till does, the number with as many decimals as the box shows. */
export function withDecimalsOf(held: string, wanted: string): string | undefined {
  const decimals = isNumeral(wanted) ? amountIn(held)?.decimals : undefined
  const padded = Number(wanted).toFixed(Math.min(decimals ?? 0, 20))
  if (!decimals || Number(padded) !== Number(wanted)) return undefined
  return padded.replace('.', held.match(/[.,]/g)?.at(-1) ?? '.')
}
