import assert from 'node:assert/strict'
import { test } from 'node:test'
import { readRows } from '../../lib/pages/rows/rows.ts'

const FIELDS = [
  { key: 'full_name', label: 'Name', type: 'text' },
  { key: 'zip', label: 'Postal code', type: 'text' },
  { key: 'due', label: 'Date', type: 'date' },
  { key: 'paid', label: 'Date', type: 'boolean' },
  { key: 'price', type: 'number' },
  { key: 'tags', type: 'multi-enum' },
  { key: 'items[].sku', type: 'text' },
]
const read = (table, warnings = []) => readRows({ source: 'rows.csv', table }, FIELDS, (text) => warnings.push(text))

test('a table gives the same rows however a spreadsheet saves it', () => {
  const tables = [
    'full_name,zip\n"Ada, Lady",00712\n',
    'Name;POSTAL CODE;\r\nAda, Lady;00712;\r\n;;\r\n',
    'Full Name\tZip\r Ada, Lady \t="00712"',
    'sep=;\nname;zip\nAda, Lady;00712',
    'Members,\n\nname, zip\n"Ada, Lady", 00712',
  ]
  for (const table of tables)
    assert.deepEqual(
      read(table).map(({ values, problems }) => [values, problems]),
      [[{ full_name: 'Ada, Lady', zip: '00712' }, []]],
      table,
    )
})

test('cells become what their fields take, and a row above the header is named', () => {
  const warnings = []
  const [{ number, values }] = read('List\ndue,paid,price,tags,items[1].sku\n2025/3/4 00:00,YES,1.50,a; b,X', warnings)
  assert.deepEqual(
    [number, values],
    [3, { due: '2025-03-04', paid: true, price: '1.50', tags: ['a', 'b'], 'items[1].sku': 'X' }],
  )
  assert.match(warnings[0], /"List" is above/)
})

test('a cell that could be misread is a fault of its row', () => {
  const cells = {
    due: '01/02/2024',
    price: '"1,5"',
    paid: 'maybe',
    zip: '1.23457E+11',
    name: 'Ada,Lady',
    full_name: 'Total',
  }
  for (const [column, cell] of Object.entries(cells))
    assert.equal(read(`${column}\n${cell}`)[0].problems.length, 1, cell)
})

test('a column that fits no field or two, and a table with no rows, are refused', () => {
  assert.throws(
    () => read('name,zipp\na,b'),
    (error) => /"zipp"/.test(error.message) && /Did you mean "zip"/.test(error.hint),
  )
  assert.throws(() => read('name,Date\na,b'), /fits both due and paid/)
  assert.throws(() => read('name,full_name\na,b'), /two columns/)
  assert.throws(() => read('name\n'), /has no rows/)
  assert.throws(() => read('name\n"Ada\nKim'), /cannot be read as CSV/)
})
