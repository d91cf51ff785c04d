name: toolbox
vars:
  owner: nobody
  size: 3
