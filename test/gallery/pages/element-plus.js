import {
  ElAutocomplete,
  ElButton,
  ElCascader,
  ElCheckbox,
  ElCheckboxGroup,
  ElDatePicker,
  ElForm,
  ElFormItem,
  ElInput,
  ElInputNumber,
  ElOption,
  ElRadio,
  ElRadioButton,
  ElRadioGroup,
  ElRate,
  ElSegmented,
  ElSelect,
  ElSelectV2,
  ElSlider,
  ElSwitch,
  ElTimePicker,
  ElTimeSelect,
  ElTransfer,
} from 'element-plus'
import { createApp, h, reactive } from 'vue'
import { load, onSubmit } from '../app.js'
import { COLOURS, COUNTRIES, PLACES, ROOMS, SIZES } from '../choices.js'

const data = reactive({ tags: [], checks: [], transfer: [], slider: 10 })
const lists = reactive({ remote: [], search: [] })
const fetchInto = (name) => async (query) => Object.assign(lists, { [name]: await load(COUNTRIES, query) })
const parts = (Part, list) => () => list().map(({ value, label }) => h(Part, { key: value, value, label }))
const optionsOf = (list) => parts(ElOption, () => list)

function item(label, control, props = {}, children = undefined) {
  const name = label.toLowerCase()
  const model = () => ({
    modelValue: data[name],
    'onUpdate:modelValue': (value) => window.isFrozen || Object.assign(data, { [name]: value }),
  })
  return h(ElFormItem, { label, prop: name }, () => h(control, { ...props, ...model() }, children))
}

const fields = () => [
  item('Text', ElInput, { clearable: true }),
  item('Notes', ElInput, { type: 'textarea' }),
  item('Number', ElInputNumber),
  item('Select', ElSelect, {}, optionsOf(COUNTRIES)),
  item(
    'Remote',
    ElSelect,
    { onVisibleChange: (open) => open && fetchInto('remote')() },
    parts(ElOption, () => lists.remote),
  ),
  item('Searchable', ElSelect, { filterable: true }, optionsOf(COUNTRIES)),
  item(
    'Search',
    ElSelect,
    { filterable: true, remote: true, remoteMethod: (query) => query && fetchInto('search')(query) },
    parts(ElOption, () => lists.search),
  ),
  item('Long', ElSelectV2, { options: ROOMS }),
  item('Tags', ElSelect, { multiple: true }, optionsOf(COLOURS)),
  item('Suggested', ElAutocomplete, {
    valueKey: 'label',
    fetchSuggestions: (query, done) => void load(COLOURS, query).then(done),
  }),
  item('Place', ElCascader, { options: PLACES }),
  item(
    'Radios',
    ElRadioGroup,
    {},
    parts(ElRadio, () => SIZES),
  ),
  item(
    'Toggle',
    ElRadioGroup,
    {},
    parts(ElRadioButton, () => SIZES),
  ),
  item('Segments', ElSegmented, { options: SIZES }),
  item(
    'Checks',
    ElCheckboxGroup,
    {},
    parts(ElCheckbox, () => COLOURS),
  ),
  item('Checkbox', ElCheckbox, { label: 'I agree' }),
  item('Switch', ElSwitch),
  item('Slider', ElSlider),
  item('Rating', ElRate),
  item('Date', ElDatePicker, { valueFormat: 'YYYY-MM-DD' }),
  item('European', ElDatePicker, { valueFormat: 'YYYY-MM-DD', format: 'DD/MM/YYYY' }),
  item('Time', ElTimePicker, { valueFormat: 'HH:mm' }),
  item('Slot', ElTimeSelect, { start: '08:00', end: '18:00', step: '00:15' }),
  item('Transfer', ElTransfer, { data: COLOURS, props: { key: 'value' } }),
  h(ElButton, { nativeType: 'submit' }, () => 'Save'),
]

const submit = (event) => onSubmit({ ...data, place: data.place?.join('/') })(event)

createApp(() => h(ElForm, { model: data, onSubmit: submit, style: 'width: 760px; margin: 24px' }, fields)).mount('#app')
