import type { FIELD_TYPES } from '../../../hooks/page-schema.ts'

// Component libraries mostly agree on names. So a component is known by its name, in lower case and without its
// library's prefix: el-input-number, InputNumber and NInputNumber are all `inputnumber`. `package:name` outranks `name`.

export type FieldType = (typeof FIELD_TYPES)[number]

const rows = <Key extends string>(table: Partial<Record<Key, string>>) =>
  new Map(
    Object.entries<string | undefined>(table).flatMap(([key, names = '']) =>
      names.split(/\s+/).map((name) => [name, key as Key] as const),
    ),
  )

export const CONTROLS = rows<FieldType>({
  text: `input textfield textinput inputtext inputbase outlinedinput filledinput inputotp otpinput pininput inputmask
    maskedinput mentions inputsearch colorpicker colorinput forminput inputgroupinput react-bootstrap:formcontrol
    proformtext proformcaptcha proformcolorpicker`,
  'long-text': 'textarea inputtextarea textareaautosize formtextarea inputgrouptextarea proformtextarea',
  password: 'inputpassword passwordinput password proformtextpassword',
  phone: 'phoneinput phonenumberinput',
  number: `inputnumber numberinput numberfield numericformat slider rangeslider formrange rate rating
    proformdigit proformmoney proformslider proformrate`,
  enum: `select nativeselect formselect autocomplete combobox listbox treeselect selectv2 selectmenu selectbutton
    radiogroup formradiogroup segmented segmentedcontrol togglegroup togglebuttongroup buttontogglegroup optiongroup
    primereact:dropdown primevue:dropdown pdropdown proformselect proformradiogroup proformtreeselect
    proformsegmented ngselect inputmenu btntoggle chipgroup`,
  'multi-enum': 'multiselect checkboxgroup formcheckboxgroup transfer tagsinput proformcheckboxgroup',
  path: 'cascader cascadeselect proformcascader',
  boolean: `checkbox switch slidetoggle toggleswitch inputswitch formcheck formcheckbox formswitch radio radiobutton
    formradio qtoggle utoggle iontoggle flowbite-svelte:toggle
    proformcheckbox proformswitch`,
  date: `datepicker datefield dateinput daypicker calendar datetimepicker desktopdatepicker mobiledatepicker rangepicker
    datepickerrangepicker daterangepicker datepickerinput proformdatepicker proformdatetimepicker proformdaterangepicker
    proformdatetimerangepicker`,
  time: 'timepicker timeselect timeinput timefield timepickerrangepicker proformtimepicker',
  file: 'upload uploaddragger fileinput fileupload formfile dropzone proformuploadbutton proformuploaddragger',
  'rich-text': 'editor editorcontent quill quilleditor ckeditor richtexteditor mdeditor',
})

export type Role =
  | 'form'
  | 'binder'
  | 'field'
  | 'list'
  | 'rows'
  | 'panel'
  | 'label'
  | 'hint'
  | 'option'
  | 'button'
  | 'dialog'
  | 'trigger'
  | 'tab'
  | 'tab-trigger'
  | 'step'
  | 'heading'
  | 'aside'

export const ROLES = rows<Role>({
  form: `form formik formprovider proform modalform drawerform stepsform loginform loginformpage queryfilter simpleform
    fetcherform validatedform formlyform`,
  // It names a field, whose control lies within it.
  binder:
    'controller formitem formfield formfieldset proformitem proformfieldset formappfield formsnap:field formsnap:fieldset',
  // The same, or a control by itself.
  field: 'formik:field formik:fastfield vee-validate:field react-final-form:field veefield',
  list: 'formlist',
  // A list that repeats its content by itself.
  rows: 'proformlist',
  // What an input elsewhere opens.
  panel: 'matdatepicker mattimepicker matautocomplete matdaterangepicker mtxdatetimepicker mtxcolorpicker',
  label:
    'label formlabel inputlabel fieldlabel legend formlegend fieldlegend listboxlabel comboboxlabel radiogrouplabel',
  hint: 'formdescription fielddescription formhelpertext formtext hint',
  option: `option selectoption selectitem menuitem commanditem radio radiobutton radiogroupitem radiogroupoption checkbox
    checkboxbutton togglebutton buttontoggle togglegroupitem listboxoption listboxitem comboboxoption comboboxitem
    formcontrollabel formselectoption nativeselectoption formradio formcheckbox radiocard`,
  button: 'button btn loadingbutton iconbutton formbutton submitbutton',
  dialog: 'dialog modal drawer sheet alertdialog offcanvas slideover',
  trigger: 'dialogtrigger sheettrigger drawertrigger alertdialogtrigger',
  tab: 'tabscontent tabpane tabstabpane tabpanel tabspanel mattab collapsepanel windowitem tabswindowitem',
  'tab-trigger': 'tabstrigger tab tabstab',
  step: 'matstep stepperstep stepsformstepform',
  heading: 'h1 h2 h3 h4 dialogtitle sheettitle drawertitle cardtitle modaltitle',
  // What a page has around its own content.
  aside: 'nav header footer aside appbar navbar sidebar menubar pagination',
})

export const DIALOG_FORMS = ['modalform', 'drawerform']

/** Props that turn a text box into another control. */
export const TYPING_PROPS: Record<string, FieldType> = {
  select: 'enum',
  multiline: 'long-text',
  showPassword: 'password',
}

/** Directives that tie a text box to a panel. */
export const PANEL_PROPS: Record<string, FieldType> = {
  matDatepicker: 'date',
  matTimepicker: 'time',
  mtxDatetimepicker: 'date',
}

/** Controls of which several with one name are the options of one field. */
export const RADIOS = ['radio', 'radiobutton', 'formradio']

/** A library's mark on each of its tags, as in el-input, mat-select or NInput. */
export const PREFIX =
  /^(el|a|n|v|q|t|u|b|p|mat|nz|ion|van|sl|md|tui|vee|fwb|mtx)-|^(El|Mat|Nz|Ion|Van|Mui|Vee|[ANVQTUB])(?=[A-Z][a-z])/

/** What may be the mark of any other library, as in VaInput, va-input or MDBInput. */
export const ANY_PREFIX = /^[a-z]{1,2}-|^([A-Z][a-z]|[A-Z]{1,3})(?=[A-Z][a-z])/

export const INPUT_TYPES: Record<string, FieldType> = {
  number: 'number',
  range: 'number',
  email: 'email',
  url: 'url',
  tel: 'phone',
  password: 'password',
  date: 'date',
  'datetime-local': 'date',
  month: 'date',
  week: 'date',
  time: 'time',
  file: 'file',
  checkbox: 'boolean',
  radio: 'boolean',
  textarea: 'long-text',
}

/** Input types whose values have a format of their own, so that the type names the widget. */
export const FORMATTED_INPUTS = ['month', 'week', 'datetime-local', 'color']

export const ARIA_TYPES: Record<string, FieldType> = { combobox: 'enum', switch: 'boolean' }

/** Components that have a binding or a name, and take no input. */
export const NO_INPUT =
  /tabs|collapse|menu|popover|tooltip|step|pagination|snackbar|expansion|window|icon|column|alert|command|accordion|carousel|error|message|transition|avatar|array/

export const NOT_FIELDS = ['hidden', 'submit', 'button', 'reset', 'image']

/** Calls whose first argument names a field. */
export const NAMING_CALLS = [
  'register',
  'getFieldProps',
  'getInputProps',
  'useField',
  'useController',
  'defineField',
  'defineInputBinds',
  'defineComponentBinds',
]

/** Superforms' calls, whose second argument names a field. */
export const PROXY_CALL = /[a-z]Proxy$/

/** Calls that check what was submitted against a schema. */
export const PARSING_CALL = /^((safeP|p)arse(Async)?|parseWith\w+|superValidate|validate(Sync)?)$/

/** Calls that read a field's value by its name. */
export const READING_CALLS = ['watch', 'useWatch', 'getValues', 'getFieldValue', 'get', 'fromEntries', ...NAMING_CALLS]

/** Props that hold a list of options. */
export const OPTION_LISTS = ['options', 'items', 'data', 'dataSource', 'treeData', 'choices', 'valueEnum']
/** Props that name the key, or give a function, for an option's label and for its value. */
export const LABEL_PICKERS = ['getOptionLabel', 'optionLabel', 'itemTitle', 'itemText', 'labelField', 'bindLabel']
export const VALUE_PICKERS = ['getOptionValue', 'optionValue', 'itemValue', 'valueField', 'bindValue']
/** The keys that an option's label and value usually have. */
export const LABEL_KEYS = ['label', 'title', 'text', 'name']
export const VALUE_KEYS = ['value', 'id', 'key', 'code']

/** Props of a library's component that hold markup, or a function that gives some. */
export const MARKUP_PROPS = [
  'control',
  'children',
  'render',
  'renderInput',
  'footer',
  'toolBarRender',
  'actions',
  'extra',
]
