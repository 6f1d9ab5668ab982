const listed = (labels) => Object.entries(labels).map(([value, label]) => ({ value, label }))

// Nigeria comes first, where a match by prefix would take it for Niger.
export const COUNTRIES = listed({ ng: 'Nigeria', ne: 'Niger', no: 'Norway', gw: 'Guinea-Bissau', gn: 'Guinea' })
export const COLOURS = listed({ r: 'Red', dg: 'Dark green', g: 'Green', b: 'Blue' })
export const SIZES = listed({ s: 'Small', m: 'Medium', l: 'Large' })
export const ROOMS = Array.from({ length: 300 }, (_, at) => ({ value: `r${at + 1}`, label: `Room ${at + 1}` }))
export const PLACES = [
  { value: 'eu', label: 'Europe', children: listed({ osl: 'Oslo', rom: 'Rome' }) },
  { value: 'af', label: 'Africa', children: listed({ lag: 'Lagos', nia: 'Niamey' }) },
]
