packages:
  - local: toolbox
