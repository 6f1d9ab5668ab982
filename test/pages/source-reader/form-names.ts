import assert from 'node:assert/strict'
import { test } from 'node:test'
import { readFormOf } from '../../../plugins/source-reader/forms/read.ts'

function read(html, form = undefined) {
  const app = { root: '/', files: ['a.html'], has: (file) => file === 'a.html', read: () => html }
  const route = { route: '/', entry: 'a.html', framework: 'html' }
  return readFormOf({ ...app, reportProblem: assert.fail, problemsWith: () => [], route, form })
}

const ACCOUNT = `<h1>Account</h1>
  <form><h2>Profile</h2><input name="a"><button>Save profile</button></form>
  <form aria-label="Invite"><input name="b"><button>Send</button></form>
  <form><fieldset><legend>Address</legend><input name="c"></fieldset><button>Move</button></form>
  <form id="leave"><input name="d"><button>Close account</button></form>
  <form id="mood"><input name="e"></form><input name="f" form="mood">`

test('each form of a page has a name of its own, which gives its fields and its submit button', async () => {
  const found = {}
  for (const name of (await read(ACCOUNT)).forms) {
    const { fields, submit, forms } = await read(ACCOUNT, name)
    assert.equal(forms[0], name)
    found[name] = [fields.map(({ key }) => key).join(), submit.label]
  }
  assert.deepEqual(found, {
    Profile: ['a', 'Save profile'],
    Invite: ['b', 'Send'],
    Address: ['c', 'Move'],
    'Close account': ['d', 'Close account'],
    mood: ['e,f', undefined],
  })
})

test('a form is also found by its id', async () => {
  assert.equal((await read(ACCOUNT, 'leave')).forms[0], 'Close account')
})

test('forms that nothing tells apart are numbered', async () => {
  const twins = '<form><input name="a"><button>Go</button></form><form><input name="b"><button>Go</button></form>'
  assert.deepEqual((await read(twins)).forms, ['Go 1', 'Go 2'])
  assert.equal((await read(twins, 'Go 2')).fields[0].key, 'b')
})
