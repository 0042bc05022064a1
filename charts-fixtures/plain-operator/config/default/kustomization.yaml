namespace: backup-system
namePrefix: backup-
resources:
  - ../base
images:
  - {name: controller, newName: registry.example.com/backup/controller, newTag: v0.3.0}
  - {name: agent, newName: registry.example.com/backup/agent, newTag: v1.4.0}
