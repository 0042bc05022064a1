enableCertManager: false
replicas: 1
image:
  repository: registry.example.com/jobqueue/controller
  tag: v1.1.1
  pullPolicy: IfNotPresent
logLevel: 2
