import {
  AutoComplete,
  Button,
  Cascader,
  Checkbox,
  DatePicker,
  Form,
  Input,
  InputNumber,
  Radio,
  Rate,
  Segmented,
  Select,
  Slider,
  Switch,
  TimePicker,
  Transfer,
  TreeSelect,
} from 'antd'
import { record } from '../app.js'
import { COLOURS, COUNTRIES, PLACES, ROOMS, SIZES } from '../choices.js'
import { render, useRemote } from '../react-app.jsx'

const item = (label, control, props) => (
  <Form.Item
    label={label}
    name={label.toLowerCase()}
    normalize={(value, old) => (window.isFrozen ? old : value)}
    {...props}
  >
    {control}
  </Form.Item>
)

const finish = (data) =>
  record({
    ...data,
    date: data.date?.format('YYYY-MM-DD'),
    european: data.european?.format('YYYY-MM-DD'),
    time: data.time?.format('HH:mm'),
    place: data.place?.join('/'),
  })

function Page() {
  const [remote, search] = [useRemote(COUNTRIES), useRemote(COUNTRIES)]
  return (
    <Form onFinish={finish} style={{ width: 560, margin: 24 }}>
      {item('Text', <Input allowClear />)}
      {item('Notes', <Input.TextArea showCount />)}
      {item('Number', <InputNumber />)}
      {item('Select', <Select options={COUNTRIES} placeholder="Choose" />)}
      {item(
        'Remote',
        <Select options={remote.options} loading={remote.loading} onOpenChange={(open) => open && remote.search()} />,
      )}
      {item('Searchable', <Select options={COUNTRIES} showSearch />)}
      {item(
        'Search',
        <Select options={search.options} showSearch={{ filterOption: false, onSearch: search.search }} />,
      )}
      {item('Long', <Select options={ROOMS} />)}
      {item('Coded', <Select options={ROOMS} showSearch />)}
      {item('Tags', <Select mode="multiple" options={COLOURS} />)}
      {item('Suggested', <AutoComplete options={COLOURS.map(({ label }) => ({ value: label }))} />)}
      {item('Tree', <TreeSelect treeData={PLACES} treeDefaultExpandAll />)}
      {item('Place', <Cascader options={PLACES} />)}
      {item('Radios', <Radio.Group options={SIZES} />)}
      {item('Toggle', <Radio.Group options={SIZES} optionType="button" />)}
      {item('Segments', <Segmented options={SIZES} />)}
      {item('Checks', <Checkbox.Group options={COLOURS} />)}
      {item('Checkbox', <Checkbox>I agree</Checkbox>, { valuePropName: 'checked' })}
      {item('Switch', <Switch />)}
      {item('Slider', <Slider />)}
      {item('Rating', <Rate />)}
      {item('Date', <DatePicker />)}
      {item('European', <DatePicker format="DD/MM/YYYY" />)}
      {item('Time', <TimePicker />)}
      {item('Transfer', <Transfer dataSource={COLOURS} rowKey={({ value }) => value} render={({ label }) => label} />, {
        valuePropName: 'targetKeys',
      })}
      <Button htmlType="submit">Save</Button>
    </Form>
  )
}

render(<Page />)
