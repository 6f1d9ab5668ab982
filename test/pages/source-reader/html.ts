import assert from 'node:assert/strict'
import { test } from 'node:test'
import { manifest, readApp } from '../../support/apps.ts'

const VIEWS = ['jinja.j2', 'rails.html.erb', 'helpers.html.erb', 'embedded.ejs', 'bars.hbs', 'indented.pug', 'macro.j2']

const FILES = {
  'package.json': manifest('express'),
  'app.js': `const app = require('express')()
    ${VIEWS.map((view) => `app.get('/${view.split('.')[0]}', (req, res) => res.render('${view}'))`).join('\n')}`,
  'plain.html': `<!doctype html><header><form><input name="q"></form></header><h1>Join</h1><form>
      <label for="n">Name *</label><input id="n" name="name" required pattern="[a-z]+">
      <fieldset><legend>Driver?</legend>
        <input type="radio" name="driver" id="y" value="yes" required><label for="y">Yes</label>
        <input type="radio" name="driver" id="no" value="no"><label for="no">No</label>
      </fieldset>
      <label>Fruit <input name="fruit" list="fruits"></label><datalist id="fruits"><option>Fig</option></datalist>
      <select name="days" multiple aria-label="Days"><optgroup label="Week"><option value="1">Mon<option value="2">Tue</optgroup></select>
      <input type="password" name="pin" placeholder="hunter2">
      <input type="hidden" name="csrf"><input name="total" readonly><input type="submit" value="Join now">
    </form>`,
  'about.html': '<!doctype html><p>No form here.</p>',
  'views/city.j2': '<label>{{ _("City") }}<input name="city" value="{{ user.city }}" required></label>',
  'views/jinja.j2': `{% extends "base.j2" %}{% block body %}<form method="post">{# <input name="old"> #}
    {% include "city.j2" %}<input name="zip" {% if strict %}required{% endif %}>
    <select name="land">{% for land in lands %}<option>{{ land }}</option>{% endfor %}</select></form>{% endblock %}`,
  'views/macro.j2': '{% import "wtf.j2" as wtf %}{{ wtf.quick_form(form) }}',
  'views/_title.html.erb': '<input name="post[title]" value="<%= @post.title %>" required>',
  'views/rails.html.erb': `<form><% if @post.errors.any? %><p>Oh no</p><% end %><%= render 'title' %></form>`,
  'views/helpers.html.erb': '<%= form_with model: @post do |f| %><%= f.text_field :title %><% end %>',
  'views/parts/mail.ejs': '<input type="email" name="mail" value="<%= user.mail %>">',
  'views/embedded.ejs': `<form><% errors.forEach((error) => { %><p><%= error %></p><% }) %><%- include('parts/mail') %></form>`,
  'views/partials/age.hbs': '<input type="number" name="age" max="99" value="{{age}}">',
  'views/bars.hbs': '<form>{{!-- <input name="old"> --}}{{> age}}{{#if admin}}<input name="rank">{{/if}}</form>',
  'views/indented.pug': 'form\n  input(name="a")',
  'src/components/Mail.astro':
    '---\nconst { label } = Astro.props\n---\n<label>{label}<input name="mail" type="email" required></label>',
  'src/pages/astro.astro': `---
import Mail from '../components/Mail.astro'
const topics = ['news', 'tips']
---
<!-- Sign-up --><form><Mail label="Mail" /><select name="topic">{topics.map((topic) => <option>{topic}</option>)}</select></form>`,
}

test('HTML and server templates are read', async (t) => {
  const { page, assertFields } = await readApp(t, FILES)

  await t.test("attributes give the rules of the page's main form", () => {
    const { title, submit } = assertFields('/plain.html', [
      'name "Name" text required pattern=[a-z]+',
      'driver "Driver?" enum required [yes=Yes, no=No]',
      'fruit "Fruit" text [Fig]',
      'days "Days" multi-enum [1=Mon, 2=Tue]',
      'pin password',
    ])
    assert.deepEqual([title, submit.label], ['Join', 'Join now'])
  })

  await t.test('a page with no form is no-form', () => assert.equal(page('/about.html').status, 'no-form'))

  await t.test("Jinja's includes are followed, and what its server decides is unresolved", () => {
    assertFields(
      '/jinja',
      ['city "City" text required', 'zip text required?', 'land enum'],
      [/^zip: whether/, /^land: its options/],
    )
  })

  await t.test("ERB's partials are followed", () => {
    assertFields('/rails', ['post[title] text required'])
  })

  await t.test("EJS's includes are followed", () => {
    assertFields('/embedded', ['mail email'])
  })

  await t.test("Handlebars' partials are followed, and its conditions are unresolved", () => {
    assertFields('/bars', ['age number max=99', 'rank text'], [/^rank: it shows only/])
  })

  await t.test("Astro's components and constants are followed", () => {
    assertFields('/astro', ['mail "Mail" email required', 'topic enum [news, tips]'])
  })

  await t.test('a form that helpers, a macro or Pug make is unresolved, and never no-form', () => {
    for (const route of ['/helpers', '/macro', '/indented']) assert.equal(page(route).incomplete, true, route)
  })
})
