resources:
  - controller.yaml
  - crd.yaml
  - rbac.yaml
