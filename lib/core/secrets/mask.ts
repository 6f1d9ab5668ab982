/** Stands where a secret was. It is one word, and the same for every secret, so that masked texts can be compared. */
export const MASK = '[masked-secret]'

export const isMasked = (text: string) => text.includes(MASK)
