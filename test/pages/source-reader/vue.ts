import assert from 'node:assert/strict'
import { test } from 'node:test'
import { clicks, manifest, readApp } from '../../support/apps.ts'

const FILES = {
  'package.json': manifest('nuxt'),
  'i18n/en.json': '{ "form": { "nick": "Nickname" } }',
  'components/base/Text.vue': `<script setup>
    defineProps({ label: String, modelValue: String, required: Boolean })
    </script>
    <template><label>{{ label }}<input :value="modelValue" :required="required"></label></template>`,

  'pages/plain.vue': `<script setup>
    const SIZES = { s: 'Small', l: 'Large' }
    const form = reactive({ nick: '', size: 's', extras: [], why: '', rows: [{ note: '' }] })
    </script>
    <template><form @submit.prevent="save">
      <BaseText v-model="form.nick" :label="$t('form.nick')" required />
      <select v-model="form.size"><option v-for="(name, id) in SIZES" :value="id">{{ name }}</option></select>
      <textarea v-if="form.size !== 's'" v-model.trim="form.why" maxlength="80" />
      <label v-for="extra in ['bag', 'bow']"><input type="checkbox" v-model="form.extras" :value="extra">{{ extra }}</label>
      <div v-for="row in form.rows"><input v-model="row.note"></div>
      <button type="button" @click="form.rows.push({})">More</button>
      <button>Save</button>
    </form></template>`,

  'pages/element.vue': `<template>
      <el-button @click="shown = true">Add user</el-button>
      <el-dialog v-model="shown"><el-form :model="user" :rules="rules">
        <el-form-item label="Name" prop="name"><el-input v-model="user.name" /></el-form-item>
        <el-form-item label="Role" prop="role"><el-select v-model="user.role">
          <el-option v-for="role in roles" :label="role.text" :value="role.id" />
        </el-select></el-form-item>
        <el-form-item label="Active"><el-switch v-model="user.active" /></el-form-item>
        <el-button @click="save">Save</el-button>
      </el-form></el-dialog>
    </template>
    <script>
    export default {
      data: () => ({
        shown: false, user: {}, roles: [{ id: 1, text: 'Admin' }],
        rules: { name: [{ required: true, trigger: 'blur' }, { min: 2, max: 9 }] },
      }),
    }
    </script>`,

  'pages/vuetify.vue': `<script setup lang="ts">
    const title = ref(''), tags = ref([]), level = ref()
    const needed = (value: string) => !!value || 'Needed'
    </script>
    <template><v-dialog>
      <template #activator="{ props }"><v-btn v-bind="props">Write</v-btn></template>
      <v-form>
        <v-text-field v-model="title" label="Title" :rules="[needed]" />
        <v-select v-model="tags" label="Tags" multiple :items="[{ slug: 'a', word: 'Art' }]" item-title="word" item-value="slug" />
        <v-radio-group v-model="level" label="Level"><v-radio label="Low" value="low" /></v-radio-group>
        <v-btn type="submit">Post</v-btn>
      </v-form>
    </v-dialog></template>`,

  'pages/nuxt-ui.vue': `<script setup>
    import * as z from 'zod'
    const schema = z.object({ email: z.email(), bio: z.string().optional() })
    const state = reactive({})
    </script>
    <template><UModal><UButton label="Invite" /><template #body><UForm :schema="schema" :state="state">
      <UFormField name="email" label="Email"><UInput v-model="state.email" /></UFormField>
      <UFormField name="bio" label="Bio"><UTextarea v-model="state.bio" /></UFormField>
    </UForm></template></UModal></template>`,

  'pages/vee.vue': `<script setup>
    import { Field, Form } from 'vee-validate'
    </script>
    <template><Form><Field name="mail" rules="required|email|max:30" /><button>Join</button></Form></template>`,
  'pages/pug.vue': '<template lang="pug">form\n  input(name="a")</template>',
}

test('a Vue app is read', async (t) => {
  const { assertFields } = await readApp(t, FILES)

  await t.test('v-model gives keys, conditions and rows, through a component that nothing imports', () => {
    const { groups } = assertFields('/plain', [
      'nick "Nickname" text required',
      'size enum [s=Small, l=Large]',
      'why long-text max_length=80 if size is-not s',
      'extras multi-enum [bag, bow]',
      'rows[].note text',
    ])
    assert.deepEqual(groups, [{ key: 'rows', add: { kind: 'text', value: 'More' } }])
  })

  await t.test("Element Plus takes rules from the form's own, in a component written with options", () => {
    const { open } = assertFields('/element', [
      'name "Name" text required min_length=2 max_length=9',
      'role "Role" enum [1=Admin]',
      'active "Active" boolean',
    ])
    assert.deepEqual(clicks(open), ['Add user'])
  })

  await t.test("Vuetify's rule functions show what is required, and its activator opens the dialog", () => {
    const { open } = assertFields('/vuetify', [
      'title "Title" text required',
      'tags "Tags" multi-enum [a=Art]',
      'level "Level" enum [low=Low]',
    ])
    assert.deepEqual(clicks(open), ['Write'])
  })

  await t.test("Nuxt UI's form takes a schema, and its modal opens from the button that it wraps", () => {
    const { open } = assertFields('/nuxt-ui', ['email "Email" email required', 'bio "Bio" long-text'])
    assert.deepEqual(clicks(open), ['Invite'])
  })

  await t.test("vee-validate's rules are read from their text", () => {
    assertFields('/vee', ['mail email required max_length=30'])
  })

  await t.test('a template in another language is unresolved', () => {
    assertFields('/pug', [], [/a template in pug/])
  })
})
