enableCertManager: false
replicas: 1
image:
  repository: registry.example.com/jobqueue/controller
  tag: v1.0.0
  pullPolicy: IfNotPresent
logLevel: 2
