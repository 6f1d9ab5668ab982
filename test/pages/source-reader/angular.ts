import assert from 'node:assert/strict'
import { test } from 'node:test'
import { clicks, readApp } from '../../support/apps.ts'

const component = (name, meta, body = '') => `import { Component, Input, inject } from '@angular/core'
  import { FormBuilder, FormControl, FormGroup, Validators } from '@angular/forms'
  @Component({ ${meta} }) export class ${name} { ${body} }`

const PAGES = ['Reactive', 'Driven', 'Material', 'Steps']

const FILES = {
  'src/assets/i18n/en.json': '{ "age": "Age" }',
  'src/main.ts': `import { provideRouter } from '@angular/router'
    ${PAGES.map((name) => `import { ${name} } from './${name}'`).join('\n')}
    provideRouter([${PAGES.map((name) => `{ path: '${name.toLowerCase()}', component: ${name} }`)}])`,
  'src/Line.ts': component(
    'Line',
    `selector: 'app-line', template: '<label>{{ label }}<input [value]="value"></label>'`,
    '@Input() label; value = ""',
  ),

  'src/Reactive.ts': component(
    'Reactive',
    "templateUrl: './Reactive.html'",
    `form: FormGroup
    constructor(private fb: FormBuilder) {}
    ngOnInit() {
      this.form = this.fb.group({
        name: ['', [Validators.required, Validators.minLength(2)]], firm: [false], vat: [''],
        address: this.fb.group({ city: ['', Validators.required] }), phones: this.fb.array([this.phone()]),
      })
    }
    get phones() { return this.form.get('phones') }
    phone() { return this.fb.group({ number: ['', Validators.required] }) }
    more() { this.phones.push(this.phone()) }`,
  ),
  'src/Reactive.html': `<form [formGroup]="form">
      <app-line label="Name" formControlName="name" />
      <label><input type="checkbox" formControlName="firm">Firm</label>
      @if (form.get('firm')?.value) { <input formControlName="vat"> }
      <div formGroupName="address"><input formControlName="city"></div>
      <div formArrayName="phones"><div *ngFor="let row of phones.controls; let i = index" [formGroupName]="i">
        <input type="tel" formControlName="number">
      </div></div>
      <button type="button" (click)="more()">One more</button><button>Save</button>
    </form>`,

  'src/Driven.ts': component(
    'Driven',
    `template: \`<form #form="ngForm">
      <label for="age">{{ 'age' | translate }}</label><input id="age" name="age" type="number" [(ngModel)]="hero.age" required min="18">
      <select name="power" [(ngModel)]="hero.power"><option *ngFor="let power of powers" [value]="power">{{ power }}</option></select>
      <input *ngIf="hero.power === 'fly'" name="height" [(ngModel)]="hero.height">
    </form>\``,
    "hero = {}; powers = ['fly', 'swim']",
  ),

  'src/Material.ts': component(
    'Material',
    `template: \`<form [formGroup]="form">
      <mat-form-field><mat-label>Email</mat-label><input matInput formControlName="email"></mat-form-field>
      <mat-form-field><mat-label>Size</mat-label><mat-select formControlName="size">
        <mat-option>None</mat-option>@for (size of sizes; track size) { <mat-option [value]="size.id">{{ size.name }}</mat-option> }
      </mat-select></mat-form-field>
      <mat-form-field><mat-label>Day</mat-label><input matInput [matDatepicker]="picker" formControlName="day"><mat-datepicker #picker /></mat-form-field>
      <mat-form-field><mat-label>Town</mat-label><input matInput [matAutocomplete]="towns" formControlName="town">
        <mat-autocomplete #towns="matAutocomplete"><mat-option value="Oslo">Oslo</mat-option></mat-autocomplete></mat-form-field>
      <mat-checkbox formControlName="terms">I agree</mat-checkbox>
    </form>\``,
    `sizes = [{ id: 1, name: 'Small' }]
    form = new FormGroup({
      email: new FormControl('', { validators: [Validators.required, Validators.email] }), size: new FormControl(),
      day: new FormControl(), town: new FormControl(), terms: new FormControl(false, Validators.requiredTrue),
    })`,
  ),

  'src/Steps.ts': component(
    'Steps',
    `template: \`<mat-stepper>
      <mat-step label="Who"><form [formGroup]="who"><input formControlName="name"><button matStepperNext>Next</button></form></mat-step>
      <mat-step><form [formGroup]="where"><ng-template matStepLabel>Where</ng-template><input formControlName="town">
        <button>Finish</button><button matStepperPrevious>Back</button></form></mat-step>
    </mat-stepper>\``,
    "fb = inject(FormBuilder); who = this.fb.group({ name: [''] }); where = this.fb.group({ town: ['', Validators.required] })",
  ),
}

test('an Angular app is read', async (t) => {
  const { assertFields } = await readApp(t, FILES)

  await t.test('a reactive form takes validators from its class, through groups and arrays', () => {
    const { groups } = assertFields('/reactive', [
      'name "Name" text required min_length=2',
      'firm "Firm" boolean',
      'vat text if firm set',
      'address.city text required',
      'phones[].number phone required',
    ])
    assert.deepEqual(groups, [{ key: 'phones', add: { kind: 'text', value: 'One more' } }])
  })

  await t.test('a template-driven form takes rules from attributes, and labels through the translate pipe', () => {
    assertFields('/driven', [
      'age "Age" number required min=18',
      'power enum [fly, swim]',
      'height text if power is fly',
    ])
  })

  await t.test("Material's panels belong to the inputs that open them", () => {
    assertFields('/material', [
      'email "Email" email required',
      'size "Size" enum [1=Small]',
      'day "Day" date',
      'town "Town" text',
      'terms "I agree" boolean required',
    ])
  })

  await t.test("a stepper's forms are the steps of one", () => {
    const { views, submit } = assertFields('/steps', ['name text in Who', 'town text required in Where'])
    assert.deepEqual([clicks(views[1].open), submit.label], [['Where'], 'Finish'])
  })
})
