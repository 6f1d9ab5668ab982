plugins:
  - [skillwright/plugins#replay, { mode: auto }]
