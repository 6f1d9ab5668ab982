import { COLOURS, COUNTRIES, PLACES, ROOMS, SIZES } from './choices.js'

const upload = (name) => ({ name, type: 'text/plain', base64: 'aGk=' })
const country = { type: 'enum', options: COUNTRIES, values: ['ne', 'gn'] }
const size = { type: 'enum', options: SIZES, values: ['l', 'm'] }
const colours = {
  type: 'multi-enum',
  options: COLOURS,
  values: [
    ['r', 'g'],
    ['g', 'b'],
  ],
}
const town = { type: 'enum', options: PLACES.flatMap(({ children }) => children), values: ['nia', 'osl'] }
const flag = { type: 'boolean', values: [true, false] }
const day = { type: 'date', values: ['2025-03-04', '2023-11-28'] }
const paths = PLACES.flatMap(({ value, label, children }) =>
  children.map((child) => ({ value: `${value}/${child.value}`, label: `${label} / ${child.label}` })),
)

/** Each field by its key: what the code says of it, a value to set, and another to set over that. */
const FIELDS = {
  text: { type: 'text', values: ['Zoë <b>"O\'Neil"</b>', 'Ada'] },
  notes: { type: 'long-text', values: ['One\nTwo', 'Three'] },
  suggested: { type: 'text', values: ['Gree', 'Blue'] },
  email: { type: 'email', values: ['a@example.com', 'b@example.com'] },
  url: { type: 'url', values: ['https://example.com/a', 'https://example.com/b'] },
  tel: { type: 'phone', values: ['+47 555 0100', '555'] },
  number: { type: 'number', values: [42, 0] },
  range: { type: 'number', values: [35, 8] },
  slider: { type: 'number', values: [35, 8] },
  rating: { type: 'number', values: [4, 2] },
  color: { type: 'text', values: ['#ff8800', '#001122'] },
  month: { type: 'text', values: ['2025-03', '2023-11'] },
  'datetime-local': { type: 'date', values: ['2025-03-04T09:30', '2023-11-28T17:05'] },
  date: day,
  // Each is the other with its day and month swapped.
  european: { type: 'date', values: ['2025-03-04', '2025-04-03'] },
  birthday: { type: 'date', values: ['1984-02-29', '1990-12-01'] },
  time: { type: 'time', values: ['09:30', '17:05'] },
  slot: { type: 'time', values: ['09:30', '17:15'] },
  ...Object.fromEntries(['select', 'remote', 'searchable', 'search', 'creatable'].map((key) => [key, country])),
  ...Object.fromEntries(['radios', 'toggle', 'segments', 'menu'].map((key) => [key, size])),
  ...Object.fromEntries(['multiple', 'chips', 'tags', 'checks', 'toggles', 'transfer'].map((key) => [key, colours])),
  ...Object.fromEntries(['checkbox', 'switch', 'bold'].map((key) => [key, flag])),
  long: { type: 'enum', options: ROOMS, values: ['r250', 'r2'] },
  tree: town,
  grouped: town,
  place: { type: 'path', options: paths, values: ['af/nia', 'eu/rom'] },
  file: { type: 'file', values: [upload('a.txt'), upload('b.txt')] },
  quill: { type: 'rich-text', values: ['One <b>\nTwo', 'Three'] },
  tiptap: { type: 'rich-text', values: ['One <b>\nTwo', 'Three'] },
}

const KEYS = {
  native:
    'text email url tel number date time datetime-local month color range notes suggested select remote multiple radios checks checkbox file',
  mui: 'text notes number select remote multiple chips searchable long tags search suggested radios checks checkbox switch toggle toggles slider rating date time',
  radix:
    'text select remote long searchable search tags menu radios checks checkbox switch bold toggle toggles slider date birthday',
  antd: 'text notes number select remote searchable search long tags suggested tree place radios toggle segments checks checkbox switch slider rating date european time transfer',
  'react-select': 'select searchable long grouped tags remote search creatable',
  'element-plus':
    'text notes number select remote searchable search long tags suggested place radios toggle segments checks checkbox switch slider rating date european time slot transfer',
  editors: 'quill tiptap',
}

/** The fields of each page, with no locators but those that a reader of its code could know: a name and a label. */
export const FORMS = Object.fromEntries(
  Object.entries(KEYS).map(([page, keys]) => [
    page,
    keys.split(' ').map((key) => ({
      key,
      ...FIELDS[key],
      locators: [
        { kind: 'css', value: `[name="${key}"]` },
        { kind: 'label', value: key[0].toUpperCase() + key.slice(1) },
      ],
    })),
  ]),
)

/** These show what they were given whatever the app does with it, so only the receipt of a submit can tell of a refusal. */
export const KEEP_THEIR_OWN = {
  native: ['file'],
  mui: ['suggested'],
  'element-plus': ['place', 'slider'],
  editors: ['quill', 'tiptap'],
}
