import assert from 'node:assert/strict'
import { test } from 'node:test'
import { clicks, manifest, readApp } from '../../support/apps.ts'

const FILES = {
  'package.json': manifest('next'),
  'src/locales/en-US/pages.ts': "export default { 'pages.login.user': 'User name' }",

  'pages/plain.tsx': `import { Button, Cascader, Checkbox, DatePicker, Form, Input, InputNumber, Radio, Select, Space, Upload } from 'antd'
    const { Option } = Select
    const PLACES = [{ value: 'fr', label: 'France', children: [{ value: 'lyon', label: 'Lyon' }] }]
    const filled = (_, value) => (value ? Promise.resolve() : Promise.reject(new Error('Needed')))
    export default function Page() {
      const [form] = Form.useForm()
      const ships = Form.useWatch('ships', form)
      return <Form form={form} name="order">
        <Form.Item name={['buyer', 'email']} label="Email" rules={[{ required: true }, { type: 'email' }, { max: 40 }]}><Input /></Form.Item>
        <Form.Item name="count" label="Count" rules={[{ type: 'number', min: 1 }]}><InputNumber max={9} /></Form.Item>
        <Form.Item name="kind" label="Kind"><Select><Option value="a">Apple</Option><Option value="other">Other</Option></Select></Form.Item>
        <Form.Item noStyle shouldUpdate>{({ getFieldValue }) => getFieldValue('kind') === 'other'
          ? <Form.Item name="what" label="What"><Input.TextArea /></Form.Item> : null}</Form.Item>
        <Form.Item name="ships" valuePropName="checked"><Checkbox>Ship it</Checkbox></Form.Item>
        <Form.Item name="place" label="Place" hidden={!ships}><Cascader options={PLACES} /></Form.Item>
        <Form.Item name="pay" label="Pay"><Radio.Group><Radio.Button value="card">Card</Radio.Button></Radio.Group></Form.Item>
        <Form.Item label="Day" required><Form.Item name="day" noStyle><DatePicker /></Form.Item></Form.Item>
        <Form.Item name="phone" label="Phone"><Space.Compact><Select value="1" options={[{ value: '1' }]} /><Input /></Space.Compact></Form.Item>
        <Form.Item name="scan" label="Scan"><Upload><Button>Pick</Button></Upload></Form.Item>
        <Form.Item name="pin" label="PIN" rules={[{ validator: filled }]}><Input.Password /></Form.Item>
        <Form.Item name="id" hidden><Input /></Form.Item>
        <Form.List name="lines">{(rows, { add }) => <>
          {rows.map(({ key, name, ...rest }) => <Form.Item {...rest} name={[name, 'sku']} rules={[{ required: true }]}><Input /></Form.Item>)}
          <Button onClick={() => add()}>Add line</Button>
        </>}</Form.List>
        <Button type="primary" htmlType="submit">Order</Button>
      </Form>
    }`,

  'pages/modal.tsx': `import { Button, Form, Input, Modal, Tabs } from 'antd'
    import { useState } from 'react'
    const Editor = ({ open }) => <Modal open={open} title="Team" okText="Create"><Form><Tabs items={[
      { key: 'main', label: 'Main', children: <Form.Item name="name" label="Name"><Input /></Form.Item> },
      { key: 'more', label: 'More', children: <Form.Item name="motto" label="Motto"><Input /></Form.Item> },
    ]} /></Form></Modal>
    export default function Page() {
      const [open, setOpen] = useState(false)
      return <><Button onClick={() => setOpen(true)}>New team</Button><Editor open={open} /></>
    }`,

  'pages/steps.tsx': `import { Button, Collapse, Form, Input } from 'antd'
    import { useState } from 'react'
    const item = (name) => <Form.Item name={name}><Input /></Form.Item>
    const steps = [{ Body: () => item('first') }, { Body: () => item('second') }]
    export default function Page() {
      const [current] = useState(0)
      const { Body } = steps[current]
      return <Form><Body /><Collapse items={[{ key: 'more', label: 'More', children: item('third') }]} /><Button>Next</Button></Form>
    }`,

  'pages/gathered.tsx': `import { Form, Input } from 'antd'
    export default function Page({ names }) {
      const items = []
      for (const name of names) items.push(<Form.Item name={name}><Input /></Form.Item>)
      return <Form>{items}</Form>
    }`,

  'pages/decorated.jsx': `import { Form, Input } from 'antd'
    import React from 'react'
    class Page extends React.Component {
      render() {
        const { getFieldDecorator } = this.props.form
        return <Form><Form.Item label="Code">{getFieldDecorator('code', { rules: [{ required: true, min: 4 }] })(<Input />)}</Form.Item></Form>
      }
    }
    export default Form.create({ name: 'page' })(Page)`,

  'pages/pro.tsx': `import { ProForm, ProFormDependency, ProFormDigit, ProFormList, ProFormRadio, ProFormSelect, ProFormText }
      from '@ant-design/pro-components'
    export default () => <ProForm>
      <ProFormRadio.Group name="reach" label="Reach" options={['all', 'some']} />
      <ProFormDependency name={['reach']}>{({ reach }) => reach === 'some' &&
        <ProFormSelect name="who" label="Who" fieldProps={{ mode: 'multiple' }} valueEnum={{ a: 'Ann', b: { text: 'Bo' } }} />
      }</ProFormDependency>
      <ProFormDigit name="weight" label="Weight" fieldProps={{ max: 5 }} rules={[{ required: true }]} />
      <ProFormList name="links" creatorButtonProps={{ creatorButtonText: 'Add link' }}><ProFormText name="url" label="URL" /></ProFormList>
    </ProForm>`,

  'pages/pro-table.tsx': `import { EditableProTable, ProForm, ProFormText } from '@ant-design/pro-components'
    export default ({ widgets }) => <ProForm>
      <ProForm.Item name="made">{widgets.make()}</ProForm.Item><ProFormText name="team" /><ProForm.Item name="members"><EditableProTable columns={[]} /></ProForm.Item>
    </ProForm>`,

  'pages/pro-modal.tsx': `import { ModalForm, ProFormText } from '@ant-design/pro-components'
    import { FormattedMessage } from '@umijs/max'
    import { Button } from 'antd'
    export default () => <ModalForm trigger={<Button><FormattedMessage id="pages.new" defaultMessage="New" /></Button>}>
      <ProFormText name="rule" />
    </ModalForm>`,

  'pages/pro-login.tsx': `import { LoginForm, ProFormCaptcha, ProFormText } from '@ant-design/pro-components'
    import { useIntl } from '@umijs/max'
    import { Tabs } from 'antd'
    import { useState } from 'react'
    export default function Page() {
      const intl = useIntl()
      const [type, setType] = useState('account')
      return <LoginForm>
        <Tabs activeKey={type} onChange={setType} items={[{ key: 'account', label: 'Account' }, { key: 'mobile', label: 'Mobile' }]} />
        {type === 'account' && <ProFormText name="user" label={intl.formatMessage({ id: 'pages.login.user' })} />}
        {type === 'mobile' && <ProFormCaptcha name="code" />}
      </LoginForm>
    }`,
}

test('an antd app is read', async (t) => {
  const { assertFields } = await readApp(t, FILES)

  await t.test('Form.Item gives names, rules, conditions and rows', () => {
    const { groups } = assertFields(
      '/plain',
      [
        'buyer.email "Email" email required max_length=40',
        'count "Count" number max=9 min=1',
        'kind "Kind" enum [a=Apple, other=Other]',
        'what "What" long-text if kind is other',
        'ships "Ship it" boolean',
        'place "Place" path [fr/lyon=France / Lyon] if ships set',
        'pay "Pay" enum [card=Card]',
        'day "Day" date required',
        'phone "Phone" text',
        'scan "Scan" file',
        'pin "PIN" password required',
        'lines[].sku text required',
      ],
      [/^phone: it is made of several controls/, /^pin: a function checks it/],
    )
    assert.deepEqual(groups, [{ key: 'lines', add: { kind: 'text', value: 'Add line' } }])
  })

  await t.test('a modal is opened by the button that sets its state, and its tabs are views', () => {
    const { open, views, submit } = assertFields('/modal', ['name "Name" text in main', 'motto "Motto" text in more'])
    assert.deepEqual([clicks(open), clicks(views[1].open), submit.label], [['New team'], ['More'], 'Create'])
  })

  await t.test('a list of steps that state picks from is read whole', () => {
    assertFields('/steps', ['first text in step-0', 'second text in step-1', 'third text in more'])
  })

  await t.test('fields that a loop gathers are unresolved, and never no-form', () => {
    assertFields('/gathered', [], [/<Form> shows fields/, /put together at run time/])
  })

  await t.test('getFieldDecorator names a control and gives its rules', () => {
    assertFields('/decorated', ['code "Code" text required min_length=4'])
  })

  await t.test("Pro's fields give their options, dependencies and rows", () => {
    const { groups } = assertFields('/pro', [
      'reach "Reach" enum [all, some]',
      'who "Who" multi-enum [a=Ann, b=Bo] if reach is some',
      'weight "Weight" number required max=5',
      'links[].url "URL" text',
    ])
    assert.deepEqual(groups, [{ key: 'links', add: { kind: 'text', value: 'Add link' } }])
  })

  await t.test('an editable table and a control that a call makes are fields of unknown type', () => {
    assertFields(
      '/pro-table',
      ['made untyped', 'team text', 'members untyped'],
      [/^made: /, /^members: .* does not know/],
    )
  })

  await t.test('a ModalForm is a form, which its trigger opens', () => {
    assert.deepEqual(clicks(assertFields('/pro-modal', ['rule text']).open), ['New'])
  })

  await t.test('tabs that only set state are views', () => {
    const { views } = assertFields('/pro-login', ['user "User name" text in account', 'code text in mobile'])
    assert.deepEqual(clicks(views[1].open), ['Mobile'])
  })
})
