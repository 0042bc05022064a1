version: 1

manifests:
  - path: config/default
    kubeVersion: 1.34.0
    output: install/operator.yaml
    expect:
      - {each: container, field: securityContext.runAsNonRoot, equals: true}
      - {serviceAccount: backup-controller, can: [get, list, watch], resources: [backups]}

pins:
  agent:
    - gomod: example.com/agent
    - {file: config/default/kustomization.yaml, key: "images[name=agent].newTag"}
    - image: backup/agent
